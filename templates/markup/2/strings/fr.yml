# Frozen: what markup 2 adds to the words of markup 1.
author_chose: >-
  L’auteur a choisi le plan, et rien d’indépendant ne le date. D’autres plans ont pu être essayés.
  Les nombres sont vérifiés, pas les mots qui les entourent.
protocol:
  by_word: "Le plan a été enregistré le {date}. Cette date repose sur la parole de l’auteur."
  by_git: "Le plan a été enregistré dans un commit du {date}, avant tout commit de son rapport. Cela repose sur l’historique git du site, dont ses auteurs ont la maîtrise."
  by_token: "Le plan existait le {date}, selon un horodatage de {authority}. Que l’expérience soit venue ensuite repose sur la parole de l’auteur."
  words_unchecked: Les nombres sont vérifiés, pas les mots qui les entourent.
  unsigned: Le rapport n’est pas signé.
  signed_unknown: Le rapport est signé par une clé que ce site ne connaît pas
  signed_expected: Le rapport est signé avec la clé que ce site attribue à
original: Texte adapté pour cette page. Voir l’original
places: {action: action, world: monde}
aside:
  one_sided: unilatéral
  two_sided: bilatéral
  both_sides: unilatéral ou bilatéral
  confidence: au niveau de confiance de {about}
  exploratory: Exploratoire
counted:
  title: Ce qui a été compté
  whole: Aucun résultat n’a été écarté.
  subset: "Seule une partie des questions a été posée : {count} sur {total}."
  plan_unknown: "Les fichiers ne disent pas combien de tâches étaient prévues, et il peut donc en manquer :"
  plan_given: "Le nombre de tâches prévues, {count}, repose sur la parole de l’auteur."
  unscored: "Tentatives soumises qui n’ont pas de score : {count} sur {total}."
  unread: "Lignes du tableau qui n’ont pas été lues : {count} sur {total}."
  sheet: "Une seule feuille du classeur a été lue :"
  guessed: "La façon de lire le tableau a été devinée :"
  curve: "Le tableau contient des courbes. Un essai compte une fois, quel que soit son nombre de points selon :"
  uneven: "Les variantes n’ont en commun que {count} questions sur {total}. Il manque :"
  joined: "Chaque ligne reçoit aussi les colonnes de sa ligne dans :"
  unjoined: "Il manque au tableau joint {count} clés sur {total} :"
  excluded: "Les lignes en erreur ou sans valeur sont écartées : {count} sur {total}."
  zeroed: "Les lignes en erreur ou sans valeur comptent pour zéro : {count} sur {total}."
  failed: "Les essais qui ont échoué comptent avec le résultat qu’ils ont reçu : {count} sur {total}."
  interrupted: "Les essais interrompus, peut-être sans faute de l’agent, comptent comme des échecs : {count} sur {total}."
  limited: "Les réponses interrompues par une limite comptent avec leur note : {count} sur {total}."
  retried: "Pour les questions reposées, seul le dernier essai compte : {count} sur {total}."
  other_questions: "Paires dont les deux côtés ont reçu des questions différentes : {count} sur {total}."
  repeats: "Les répétitions comptent comme indépendantes : {count} unités, pour {total} graines ou questions."
  pooled: "Plusieurs variantes sont regroupées :"
  filter: "Un filtre garde {count} lignes sur {total} :"
  items: L’unité est la graine ou la question.
  averaged: L’unité est la graine ou la question, dont les répétitions sont d’abord moyennées.
  unit: "Les lignes sont moyennées selon cette unité :"
  one_sided: "Tests unilatéraux, qui ne cherchent que :"
  two_sided: Ces tests sont bilatéraux.
  confidence: Les intervalles sont au niveau de confiance de {about}.
  alpha: Le seuil de signification est de {about}.
  unshared: "Les variantes sont comparées sur leurs unités communes. Unités écartées : {count} sur {total}. Elles manquent à :"
  reworded: "Questions formulées autrement selon la variante, et que l’auteur dit être les mêmes : {count} sur {total}."
  unpaired: "Les variantes n’ont pas les mêmes unités : elles sont comparées comme des échantillons indépendants."
  out_of_range: "L’intervalle de Student sort des valeurs que ces notes peuvent prendre, et ne leur convient pas. Il ne faut pas s’y fier."
  no_interval: "Aucun intervalle n’est donné quand les valeurs sont trop peu nombreuses, ou trop semblables, pour montrer leur dispersion."
  lone_units: "Tâches ou strates à un seul essai, dont l’intervalle ignore le bruit : {count} sur {total}."
  range: "L’auteur donne aux notes ces bornes :"
  range_guessed: "Les bornes des notes ont été déduites de leurs valeurs :"
  unbounded: "Les notes semblent bornées, mais sont traitées comme si elles ne l’étaient pas."
  lacking: "Les questions requises qui manquent à une variante reçoivent la pire note : {count} sur {total}."
  unranked: "Les variantes auxquelles manquent des questions requises ne sont pas classées, faute de pire note possible. Il en manque {count} sur {total}."
  items_of: "Les questions requises sont celles de cette variante :"
  items_listed: "Les questions requises forment une liste fixe de {count}."
  unseen: "Questions requises qu’aucune variante n’a traitées : {count} sur {total}."
  outside: "Les questions qui ne sont pas requises sont écartées : {count} sur {total}."
  fewer_repeats: "Questions ou tâches moins souvent répétées que les autres : {count} sur {total}."
  lower_is_better: "La note la plus basse est la mieux classée."
  votes: "Chaque vote compte comme indépendant."
  vote_units: "Les intervalles tiennent compte des votes d’une même unité : {total} votes, en {count} unités."
  self_votes: "Les votes entre une variante et elle-même sont écartés : {count} sur {total}."
  unbeaten: "Ces variantes n’ont jamais perdu ni fait jeu égal face à une variante classée ; elles n’ont donc ni score fini ni rang :"
  winless: "Ces variantes n’ont jamais gagné ni fait jeu égal face à une variante classée ; elles n’ont donc ni score fini ni rang :"
  unconnected: "Aucune chaîne de victoires et de défaites ne relie ces variantes aux autres dans les deux sens ; elles n’ont donc ni score ni rang :"
  runs: "L’unité est l’essai. Les intervalles valent pour ces tâches, et ne disent rien des autres."
  fewer_tasks: "Les tâches qui manquent à une variante sont absentes de ses résultats, qui ne se comparent donc pas aux autres : {count} sur {total}."
  windows: "À chaque pas d’une courbe, un essai compte pour sa moyenne depuis le pas précédent."
  carried: "Points où un essai n’a rien consigné de nouveau, et garde sa dernière valeur : {count} sur {total}."
  regraded: "Chaque note a été retrouvée à partir de la réponse ou des tests consignés, que l’auteur a toutefois pu modifier :"
  model_graded: "Ces notes sont le jugement d’un modèle, et sont reprises telles quelles :"
  custom_graded: "Ces notes viennent d’un code qui n’a pas été réexécuté, et sont reprises telles quelles :"
  hand_graded: "Certaines de ces notes ont été modifiées à la main, et sont reprises telles quelles :"
  answer_missing: "Il manque des réponses ou des tests derrière ces notes, qui sont reprises telles quelles :"
  disputed: "Certaines de ces notes ne sont pas celles que la règle habituelle de l’outil donne pour la réponse consignée. Elles sont reprises telles quelles :"
  rewritten: "Réponses qui ne sont pas le dernier message du modèle, par exemple parce que le code de la tâche ou un outil les a fixées : {count} sur {total}."
  stopped: "Questions prévues qu’un arrêt anticipé a écartées, peut-être au vu des résultats : {count} sur {total}."
  labelled: Les mondes qui cachent une loi compacte sont comptés d’après les étiquettes de Slean, et non par une recherche.
  large_laws: "Lois compactes qui emploient de très grands entiers, gratuits dans la taille selon Slean et capables de contenir toute une table : {count}."
  unchecked: "Ces chiffres de l’outil ont été mis de côté, sans être recalculés :"
  removed: "Selon l’auteur, des données privées, dont aucun nombre ne dépend, ont été retirées de :"
fields:
  ranks: Rangs possibles
beats:
  title: Qui bat qui
  beats: la ligne bat la colonne
  beaten: la colonne bat la ligne
  level: trop proches pour trancher
  cut: Seuls les premiers sont montrés.
entries:
  title: Ce qui est établi pour chaque participant
  entry: Participant
  level: Niveau
  scores: Notes
  signer: Signé par
  unsigned: personne
  no_rows: aucune
  as_given: reprises telles quelles, faute de règle pour les retrouver
  played: retrouvées à partir du jeu
  regraded: retrouvées à partir des réponses
  model_graded: jugement d’un modèle
  custom_graded: issues d’un code non réexécuté
  hand_graded: modifiées à la main
  answer_missing: sans leurs réponses ni leurs tests
  disputed: contraires à la règle habituelle
