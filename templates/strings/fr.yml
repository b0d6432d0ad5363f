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
search:
  label: Rechercher
  found: Pages trouvées
  more: Autres sections
  none: Aucune page ne correspond.
  failed: L’index de recherche n’a pas pu être chargé.
lost: Il n’y a pas de page à cette adresse.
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
data_credit: Données
check_title: Vérifiez vous-même
install: "Installez la commande, avec pip et git :"
install_unknown: >-
  Installez la commande depuis le dépôt git de verified-measures, dont les auteurs de ce site
  peuvent donner l’URL. Le paquet nommé verify sur PyPI est celui de quelqu’un d’autre.
check_page: "Vérifiez ensuite cette page, et le rapport sur lequel elle repose :"
this_address: ADRESSE-DE-CETTE-PAGE
check: "Une fois téléchargé, le rapport se vérifie aussi seul :"
download: Télécharger le rapport
identity: La commande doit afficher ce SHA-256
cite: Citer cette mesure
numbers: Les nombres et leurs preuves
numbers_csv: Télécharger tous les nombres du rapport (CSV)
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
  ranks: Chaque score avec son intervalle. Entre parenthèses, ses rangs possibles.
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
    does: C’est la parole de quelqu’un, ou cela en découle.
    does_not: Rien n’est établi.
  plan:
    name: plan
    does: Un réglage inscrit dans le plan du rapport.
    does_not: C’est un choix, pas un résultat.
quoted:
  stated: C’est la valeur telle que son auteur l’a écrite. Elle concorde avec le nombre ci-dessous, tiré des preuves.
  derived: Ce nombre a été calculé ici, à partir de chiffres qui sont la parole de quelqu’un.
  typed: Ce nombre repose sur un chiffre que l’auteur a saisi dans l’affirmation.
made_from: Provient de
correction: Correction
methods:
  stated: Lu dans le rapport, et comparé au nombre.
  plan: Lu dans le plan.
  count: Un décompte de lignes.
  sum: Une somme sur les lignes.
  rate: Une proportion, avec son intervalle de Wilson.
  mean: Une moyenne par unité, avec son intervalle de Student.
  bootstrap: Un bootstrap à graine fixe. Ses bornes sont des estimations.
  sign_flip: Un test apparié par inversion des signes, avec l’intervalle de Student de l’écart moyen.
  sign_flip_null: La loi de l’écart moyen quand les signes sont tirés au hasard.
  permutation: Un test de permutation sur deux échantillons indépendants.
  corpus: Un score d’ensemble qui n’est pas une simple moyenne, selon la méthode indiquée ci-dessous.
  holm: La correction de Holm pour une famille de tests.
  pairs_needed: Le nombre de paires nécessaires pour détecter un gain.
  power: La puissance d’un test, simulée à graine fixe.
  value: Un calcul sur d’autres nombres du rapport.
  holds: Une condition sur d’autres nombres du rapport.
  quote: Un chiffre repris de sa source.
  cite: Un nombre d’un autre rapport, vérifié avec celui-ci.
  mean.v2: Une moyenne par unité. Son intervalle est celui de Wilson, sur un effectif équivalent, si les notes sont bornées, et sinon celui de Student.
  sign_flip.v2: Un test apparié par inversion des signes. L’intervalle de l’écart moyen est celui de Bonett et Price si les notes sont bornées, et sinon celui de Student.
  bootstrap.v2: Un bootstrap à graine fixe, élargi pour les petits échantillons. Ses bornes sont des estimations.
  rank: La moyenne de chaque variante sur les mêmes questions. Ses rangs possibles viennent de tests appariés par inversion des signes entre toutes les variantes, avec la correction de Holm.
  pass_at: La probabilité qu’au moins un de k essais réussisse sur une question (pass@k), ou que tous réussissent (pass^k), en moyenne sur les questions. L’intervalle est celui de Wilson, sur un effectif équivalent.
  bradley_terry: Les scores de Bradley-Terry, où une égalité vaut une demi-victoire pour chacun. Les intervalles reposent sur une variance robuste, et les rangs possibles sur la correction de Holm.
  aggregate: Un résumé des essais sur toutes les tâches, avec un bootstrap à graine fixe des essais de chaque tâche. La moyenne et la médiane portent sur les moyennes des tâches.
  improvement: La probabilité qu’un essai de la première variante batte un essai de la seconde sur la même tâche, avec un bootstrap à graine fixe.
  performance_profile: La part des essais au-dessus de chaque seuil, en moyenne sur les tâches, avec un bootstrap à graine fixe en chaque point.
  learning_curve: Un résumé des essais à chaque pas, avec un bootstrap à graine fixe en chaque point.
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
  rank: Rang
  rank_low: Meilleur rang possible
  rank_high: Pire rang possible
  answered: Questions traitées
  lacking: Questions manquantes
  score: Score
  rating: Cote
  rating_low: Cote, borne basse
  rating_high: Cote, borne haute
  tries: Essais
  tasks: Tâches
  threshold: Seuil
  step: Pas
  any: pass@k
  all: pass^k
  iqm: Moyenne interquartile
  optimality_gap: Écart à l’optimum
  promoted: Promu
spacetime:
  time: Le temps descend, d’une ligne par pas.
  illustration: L’image illustre ; c’est l’énoncé qui est prouvé.
  states: États
  structure:
    caption: Une structure qui revient
    shows: Le bloc est seul sur son fond. Les cadres marquent son départ et son retour.
  conservation:
    caption: Une règle qui conserve une quantité
    shows: La première ligne est un anneau quelconque. Le total conservé est le même sur chaque ligne.
  counterexample:
    caption: Un anneau sur lequel la quantité change
    shows: La première ligne répète l’anneau du certificat. Le total diffère dès la suivante.
  law:
    caption: Une règle qui a une loi compacte
    shows: La première ligne est un anneau quelconque. La loi déduit chaque case de celles du dessus.
  mechanism:
    caption: Une règle identifiée
    shows: La première ligne est un anneau quelconque. La table déduit chaque case de celles du dessus.
player:
  title: Revoir un épisode
  episode: Épisode
  letters: Les lettres N, E, S, W et R désignent le nord, l’est, le sud, l’ouest et le repos.
  arm: Joueur
  knew: Ce que le joueur pouvait savoir
  truth: La réalité
  play: Lecture
  pause: Pause
  back: Reculer d’un pas
  forward: Avancer d’un pas
  action: Action
  start: Le chevalier est chez lui, et le dragon dort.
  ghost_start: Le fantôme est chez lui, et le dragon dort.
  unavailable: Cet épisode n’a pas pu être chargé.
  treasure: Trésor
  dragon: Dragon
  key:
    knight: Chevalier
    ghost: Fantôme
    home: Refuge
    treasure: Trésor
    dragon: Dragon
    wall: Mur trouvé
    hidden: Mur inconnu
    remembered: Mur en mémoire
    maybe_treasure: Le trésor peut être ici
    maybe_dragon: Le dragon peut être ici
  moves: {north: Au nord., east: À l’est., south: Au sud., west: À l’ouest., rest: Il se repose.}
  events:
    bump: Il heurte un mur.
    wake: Le dragon s’éveille.
    flight: Le dragon vole.
    contact: Il est blessé.
    pickup: Il prend le trésor.
  hints: {hot: brûlant, warm: tiède, cold: froid, carried: emporté, adjacent: tout près, near: proche, far: loin, asleep: endormi}
  ends: {won: Il gagne., died: Il meurt., timed_out: Il n’a plus d’action., stopped: L’épisode a échoué.}
browser:
  run: Contrôler dans ce navigateur
  drop: ou déposez ici le zip d’un rapport
  working: Contrôle en cours…
  agrees: Ce qui a été recalculé concorde.
  disagrees: Cela ne concorde pas avec les preuves.
  not_checked: Non contrôlé.
  nothing: Aucun nombre n’est annoncé, il n’y a donc rien à contrôler.
  share: "Nombres recalculés : {recomputed} sur {shown}."
  foreign: "{name} n’est pas le rapport de cette page. Il est jugé à part."
  identity: SHA-256 de report.json
  did: Contrôlé ici
  did_not: Non contrôlé ici
  more: et d’autres
  advice: La commande verify contrôle le reste. Ce script vient du même site que le rapport.
  key: "Marques sur les nombres de cette page :"
  marks:
    agrees: Recalculé dans ce navigateur
    disagrees: Ce n’est pas la valeur recalculée
    not_checked: Non recalculé dans ce navigateur
  items:
    open: Voir les éléments
    loading: Chargement…
    none: Aucun élément ne peut être listé ici. Essayez la commande verify show.
    filter: Afficher
    all: Tout
    failures: Les échecs
    errors: Les erreurs
    disagree: Les désaccords entre bras
    arm: Bras
    search: Chercher dans les textes
    range: "{first} à {last} sur {total}"
    empty: Aucun élément ne correspond.
    previous: Précédents
    next: Suivants
    score: Score
    question: Question
    answer: Réponse
    target: Réponse attendue
    episode: Épisode
    actions: Actions
    place: Emplacement
  done:
    files: Fichiers conformes à leur empreinte
    lines: Épisodes conformes à leur empreinte
    planned: Épisodes prévus, présents une seule fois
    replayed: Épisodes du labyrinthe rejoués depuis leur graine
    graded: Réponses notées de nouveau
  skipped:
    numbers: Les nombres de cette page qui portent un point d’interrogation.
    agents: Qui a choisi les actions. Les agents scriptés n’ont pas été relancés.
    labs: Ces études partent de leurs issues enregistrées, que verify rejoue et prouve
    prepared: Ces études partent de lignes préparées par le site, que verify confronte aux fichiers
    sources: Les fichiers de ces études ont leur empreinte, mais n’ont pas été lus
    grades: Certains scores, ou tous, sont pris tels quels. Ce script ne connaît que les notations les plus courantes.
    headlines: Les chiffres de synthèse qu’annoncent les journaux eux-mêmes.
    sealed: Les graines et les parties de ces études scellées
    protocol: Que l’expérience a suivi son enregistrement.
    beacon: Que la balise a signé ce tirage, et que les graines sont celles qu’il donne.
    correction: Ce que disait le rapport corrigé.
    attestations: Les signatures, les horodatages et les secrets révélés.
    costs: Les coûts sont ceux que l’auteur déclare.
    claims: Ces affirmations n’ont pas été recalculées
    too_dear: Celles-ci sont trop longues pour un navigateur
    unknown: Des éléments que ce script ne connaît pas
    schema: Que le rapport suit toutes les règles du format, et que ses méthodes conviennent à ses données.
  faults:
    page: La page ne montre pas la valeur recalculée.
    other_report: Le site fournit un autre rapport que celui que nomme cette page.
    untrue: Une condition que le rapport affirme est fausse.
    score_wrong: Le score consigné n’est pas celui que mérite la réponse.
    score_differs: Le score consigné n’est pas celui de la règle habituelle. Une notation sur mesure peut l’expliquer.
    not_replayed: Ses issues ne peuvent pas être rejouées ici, et une issue falsifiée passerait donc inaperçue. Vérifiez-le avec verify.
    several: Déposez un seul zip à la fois.
    file_missing: Un fichier annoncé manque.
    file_hash: Le fichier n’a pas son empreinte.
    file_unlisted: Le rapport n’annonce pas ce fichier.
    line_form: La ligne n’est pas un épisode sous forme canonique.
    line_hash: L’épisode n’a pas son empreinte.
    episode_twice: L’épisode figure deux fois.
    episode_missing: Un épisode prévu manque.
    episode_misplaced: Le fichier, le bras ou la graine de l’épisode diffère du plan.
    episode_unplanned: L’épisode n’est pas dans le plan.
    illegal: Les règles interdisent une action.
    status: Le statut contredit l’endroit où la partie s’arrête.
    replay: Les actions donnent une autre issue.
    stated: La valeur annoncée n’est pas la valeur calculée.
    not_zip: Ce n’est pas un zip lisible. Un dossier doit d’abord être compressé.
    not_report: Il ne contient aucun report.json que ce script sache lire.
    later_format: Son format est plus récent que ce script. Vérifiez-le avec un verify à jour.
    bad_name: Le zip contient un lien, un nom répété ou un nom dangereux.
    too_large: Le rapport est trop gros pour un navigateur.
    unavailable: Le rapport ou le script n’a pas pu être chargé.
    insecure: Les navigateurs ne calculent SHA-256 que sur une page HTTPS ou sur localhost.
editions:
  title: Depuis l’édition précédente
  earlier: Voir l’édition précédente.
  same: Personne n’est arrivé, n’est parti ni n’a changé de rang.
  caution: Les anciens rangs viennent de son rapport. Un changement de rang n’est pas toujours un écart réel.
  change: Changement
  before: Ancien rang
  now: Rang actuel
  joined: arrivée
  left: départ
  moved: autre rang
  later: Ce classement a une édition plus récente.
  latest: La dernière édition
