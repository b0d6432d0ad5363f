# Frozen: what markup 3 adds to the words of markup 2.
beacon:
  quicknet: la balise publique de drand, quicknet
  other: "la chaîne {hash}"
  drawn: "Les graines de {studies} viennent du tirage {round} de {chain}, prévu pour le {time}. La signature de ce tirage est dans le rapport, et a été vérifiée."
  unused: "L’enregistrement désigne le tirage {round} de {chain}, prévu pour le {time}. L’expérience s’est arrêtée avant qu’une étude n’en utilise les graines."
  chosen: "L’auteur a choisi les graines de {studies}."
  token_before: "Personne n’a pu choisir les graines de la balise\u00a0: le plan existait le {time}, avant le tirage, selon un horodatage de {authority}."
  token_late: "Cela ne montre pas que personne n’a pu choisir les graines. L’horodatage du plan, par {authority}, est du {time}\u00a0: trop tard pour le situer avant le tirage."
  git_before: "Le plan figure dans un commit du {time}, avant le tirage. Cela repose sur l’historique git du site, dont ses auteurs ont la maîtrise, et ne montre donc pas que personne n’a pu choisir les graines."
  git_late: "Cela ne montre pas que personne n’a pu choisir les graines. Le commit du plan est du {time}\u00a0: trop tard pour le situer avant le tirage."
  word_before: Que le plan ait précédé le tirage repose sur la parole de l’auteur. Cela ne montre donc pas que personne n’a pu choisir les graines. Un auteur qui l’aurait écrit après coup aurait pu essayer de nombreux tirages.
  word_late: Cela ne montre pas que personne n’a pu choisir les graines. D’après sa propre date, le plan a été enregistré après le tirage.
  untrusted: Cette chaîne n’est pas la balise quicknet de drand. Qui en détient la clé, peut-être l’auteur, connaît tous les tirages à l’avance. Elle ne montre rien, sauf si vous lui faites confiance.
  limits: Une balise ne montre pas que ce plan est le seul à avoir été enregistré, ni qu’un joueur extérieur n’a pas été ajusté ou relancé une fois les graines connues. Elle suppose que les opérateurs de drand ne se sont pas entendus pour connaître le tirage à l’avance.
