"""Nim against a random opponent. Each takes one to three stones; who takes the last one wins."""

from verify import plugin


class Game(plugin.World):
    def __init__(self, stones, seed):
        self.stones, self.turns, self.won = stones, 0, False
        self.chance = plugin.Generator(seed)

    @property
    def done(self):
        return self.stones == 0

    def observe(self):
        return {"stones": self.stones, "legal": [n for n in (1, 2, 3) if n <= self.stones]}

    def step(self, action):
        if type(action) is not int or not 1 <= action <= min(3, self.stones):
            raise plugin.IllegalAction("take one to three of the stones that remain")
        self.stones -= action
        self.turns += 1
        self.won = self.done
        if not self.done:
            self.stones -= 1 + self.chance.below(min(3, self.stones))

    def result(self, failed):
        return plugin.Result({"won": self.won and not failed, "turns": self.turns})


class Nim(plugin.Lab):
    id = "nim.v1"
    reserved = frozenset({"perfect.v1"})

    def settle(self, options):
        stones = str(options.get("stones", 12))  # from measure.yml, it comes as text
        if options.keys() - {"stones"} or stones not in map(str, range(1, 100)):
            raise plugin.bad_option("The only option is stones, from 1 to 99.")
        return {"stones": int(stones)}

    def world(self, options, trial, previous):
        return Game(options["stones"], plugin.derive(trial.seed, 0, trial.game))

    def claims(self, study):
        return [plugin.rate(study, "wins", "won"), plugin.mean(study, "turns", "turns")]


class Perfect(plugin.Agent, plugin.Player):
    id = "perfect.v1"

    def player(self, options, chance):
        return self

    def act(self, observation):
        return observation["stones"] % 4 or 1


LAB = Nim()
AGENTS = [Perfect()]
