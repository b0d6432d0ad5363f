site_name: Mesures vérifiées
tagline: Aucun nombre ne paraît ici avant d’avoir été recalculé à partir de ses preuves.
footer: Chaque nombre a été recalculé à partir de ses preuves à la construction de ce site.
draft: Brouillon. Cet aperçu n’est pas vérifié et ne doit pas être publié.
home: Accueil
archive: Mesures
all_measures: Toutes les mesures
archive_lead: Chaque mesure, de la plus récente à la plus ancienne, quel que soit son résultat.
latest: Dernière mesure
read: Lire la mesure
feed: Flux Atom
close: Fermer
themes: {dark: Passer au thème sombre, light: Passer au thème clair}
limits: Limites
colon: "\u00a0:"
to: à
point: point
points: points
"true": oui
"false": non
no_group: aucun
as_stated: valeur annoncée
stated: {about: environ, at_least: au moins, at_most: au plus}
verified: vérifié
results: {positive: Résultat positif, negative: Résultat négatif, mixed: Résultat mitigé, descriptive: Descriptif}
every_number_opens: Chaque nombre souligné mène à ses preuves.
verdict_title: Ce qui a été vérifié
verdict: >-
  Avant de construire cette page, on a comparé les empreintes du rapport à ses fichiers, ses
  fichiers à son plan, puis recalculé chaque affirmation. Le niveau d’un nombre dit jusqu’où va
  ce contrôle.
author_chose: >-
  L’auteur a choisi le plan, et rien d’indépendant ne le date. D’autres plans ont pu être essayés.
  Les nombres sont vérifiés, pas les mots qui les entourent.
data_credit: Données
check_title: Vérifiez vous-même
check: Le rapport se suffit à lui-même. Une fois verified-measures installé, une commande refait tous les contrôles.
download: Télécharger le rapport
identity: La commande doit afficher ce SHA-256
cite: Citer cette mesure
numbers: Les nombres et leurs preuves
number: Nombre
exact: Valeur exacte
method: Méthode
basis: Repose sur
evidence: Preuves
report: Rapport
rows: lignes
more_files: Autres fichiers dans le rapport
statement: Accepté par le noyau de Lean
table: Tableau
chart_data: Données de ce graphique
chart_hint: Ses données sont dans le tableau qui suit.
charts:
  differences: L’écart dans chaque paire
  "null": Ce que donnerait le hasard seul
label_words: mesure règle tableau table figure section chapitre annexe étape palier niveau loi graine épisode
levels:
  proved:
    name: prouvé
    does: Chaque objet compté a un certificat accepté par le noyau de Lean.
    does_not: Le décompte lui-même se fait hors de Lean.
  rerun:
    name: réexécuté
    does: Le monde et l’agent ont été relancés depuis la graine, avec le même résultat.
  replayed:
    name: rejoué
    does: Les actions enregistrées redonnent l’issue enregistrée depuis la graine.
    does_not: On ne sait pas qui a choisi ces actions, ni en combien d’essais.
  recomputed:
    name: recalculé
    does: Il découle de données dont l’empreinte est vérifiée.
    does_not: Rien n’établit que ces données sont vraies.
  quoted:
    name: cité
    does: C’est la parole de quelqu’un, donnée avec sa source.
    does_not: Rien n’est établi.
  plan:
    name: plan
    does: Un réglage inscrit dans le plan du rapport.
    does_not: C’est un choix, pas un résultat.
methods:
  plan: Lu dans le plan.
  count: Un décompte de lignes.
  sum: Une somme sur les lignes.
  rate: Une proportion, avec son intervalle de Wilson.
  mean: Une moyenne par unité, avec son intervalle de Student.
  bootstrap: Un bootstrap à graine fixe. Ses bornes sont des estimations.
  sign_flip: Un test apparié par inversion des signes, avec l’intervalle de Student de l’écart moyen.
  sign_flip_null: La loi de l’écart moyen quand les signes sont tirés au hasard.
  permutation: Un test de permutation sur deux échantillons indépendants.
  holm: La correction de Holm pour une famille de tests.
  pairs_needed: Le nombre de paires nécessaires pour détecter un gain.
  power: La puissance d’un test, simulée à graine fixe.
  value: Un calcul sur d’autres nombres du rapport.
  holds: Une condition sur d’autres nombres du rapport.
  quote: Un chiffre repris de sa source.
  cite: Un nombre d’un autre rapport, vérifié avec celui-ci.
fields:
  group: Groupe
  arm: Bras
  unit: Unité
  seed: Graine
  game: Partie
  stage: Palier
  study: Étude
  repetition: Répétition
  value: Valeur
  k: Nombre
  rate: Taux
  interval: Intervalle
  low: Borne basse
  high: Borne haute
  mean: Moyenne
  median: Médiane
  sd: Écart type
  population_sd: Écart type de la population
  se: Erreur type
  raw: p brut
  rejected: Significatif
  wins: Victoires
  ties: Égalités
  losses: Défaites
  rows: Lignes
  errored: Erreurs
  draws: Tirages
  difference: Écart
  n_plus: n (premier)
  n_minus: n (second)
  power: Puissance
  normal: Approximation normale
  share: Part
  bin: Écart moyen
  observed: Observé
