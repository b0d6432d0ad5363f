methods:
  decision: Les conditions d’une règle, prises dans l’ordre jusqu’à la première qui échoue.
  prediction: Une prévision enregistrée, notée d’après ce qui est arrivé. Plus la note est basse, mieux c’est.
policy:
  no_effect: (aucun effet|sans effet|pas d'effet|aucune différence|pas de différence|aucun impact)(?! (n'est |n'a été )?(détecté|démontré|établi|mis en))
  denial: pas|jamais|ni|détecte|détectons|détecté|trouve|trouvons|trouvé|montre|montrent
protocol:
  title: Règles et historique
  question: La question, telle qu’elle a été enregistrée
  registration: L’enregistrement
  all_registered: Toutes les affirmations de cette mesure ont été enregistrées.
  stopped: L’expérience s’est arrêtée, comme prévu, car cette condition n’était pas remplie
  not_played: Rien n’a été joué à partir de ce point
  is_exploratory: Cette affirmation est exploratoire. Elle n’a pas été enregistrée, ou repose sur une autre qui ne l’a pas été.
  exploratory: Ces affirmations n’ont pas été enregistrées, ou reposent sur une autre qui ne l’a pas été. Elles sont exploratoires, et leurs nombres portent un astérisque
  sealed: Scellée
  sealed_means: seuls les scores sont publiés, avec un engagement sur les graines secrètes. Ils n’ont pas été rejoués.
  revealed: Révélée
  revealed_means: le secret correspond à son engagement, et les épisodes ont été entièrement vérifiés.
  corrects: Cette mesure corrige un rapport antérieur
  stands: La décision d’origine est maintenue
  promoted: promotion
  not_promoted: pas de promotion
  changes: Ce que la correction change
  before: Annoncé avant
  now: Maintenant
  absent: non donné
  rest_unchanged: Toutes les autres valeurs sont annoncées comme avant.
  more_changes: Le rapport contient d’autres changements.
  decision: La décision, déduite de sa règle
  step: Étape
  rule: Règle
  met: Satisfait
  not_reached: non atteinte
  promotion: Promotion
  predictions: Prévisions enregistrées
  prediction: Objet
  forecast: Prévision
  scoring: Règle de notation
  score: Note (la plus basse est la meilleure)
  rules: {brier: Brier, absolute_error: erreur absolue}
  sensitivity: Analyses de sensibilité
  primary: Analyse principale
  variant: Variante
  checklist: Les critères d’un résultat positif
  checklist_lead: Chaque réponse est une affirmation de sa mesure, vérifiée comme tout autre nombre. Un résultat n’est positif que dans la limite de ses réponses.
  criterion: La méthode
  not_tested: non testé
  criteria:
    beats_chance: Bat le hasard
    beats_simple_method: Bat la méthode simple à coût égal
    memory_transfers: Profite de sa mémoire sur des mondes nouveaux
    several_seeds: Tient sur plusieurs graines
  warnings:
    bench-saturated: presque tous les essais réussissent, ce qui laisse peu de place à un écart.
    bench-hopeless: presque tous les essais échouent, ce qui laisse peu de place à un écart.
    test-too-small: ce test a trop peu d’unités pour pouvoir être significatif au seuil habituel.
  statuses: {pending: En attente, superseded: Remplacée, retracted: Retirée}
  since: {pending: Enregistrée le, superseded: Remplacée le, retracted: Retirée le}
  means:
    pending: Il n’y a pas encore de résultat. Cette page restera, quel qu’il soit.
    superseded: Ne citez pas cette mesure comme vérifiée.
    retracted: Ne citez pas cette mesure comme vérifiée.
  successor: Lire la correction
  no_numbers: Ses nombres ne sont plus affichés.
  rules_title: Règles
  rules_lead: Comment se fait une mesure ici, et ce qu’il faut pour dire qu’un résultat est positif.
  rules_list:
    - Régler sur des graines d’entraînement. Mesurer sur des graines neuves. Publier ce qui en sort.
    - Comparer les variantes sur les mêmes graines, avec le même budget.
    - Nommer l’unité. Des essais qui partagent une graine ou une question font une seule observation.
    - Garder chaque essai prévu. Une panne ou un audit manqué compte pour zéro.
    - Comparer une méthode à elle-même pour connaître le bruit, puis dimensionner le test.
    - Enregistrer le plan, les tests et la règle de décision avant l’expérience. Le reste est exploratoire.
    - Corriger pour tous les tests d’une même famille.
    - Ne jamais écraser un rapport publié. Le corriger ou le retirer, au grand jour.
amendments:
  title: Amendements
  on: Amendée le
  before: {title: Ancien titre, summary: Ancien résumé, result: Ancien résultat}
  none: il n’y en avait pas.
uncorrected:
  asterisk: Un astérisque signale un test qui n’est pas corrigé pour les autres tests et les analyses intermédiaires, ou un nombre qui en découle. Il est à lire comme exploratoire.
  these: Sans correction pour les autres tests et les analyses intermédiaires, donc à titre exploratoire
beacon:
  title: D’où viennent les graines
  awaited: "Les graines de {studies} doivent venir du tirage {round} de {chain}, prévu pour le {time}."
