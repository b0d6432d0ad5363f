"""Eight families of laws on four states and five cells, written without sight of the solver."""

from collections.abc import Iterable

from verify.stats.generator import Generator


def _lookup(entries: Iterable[int], index: str) -> str:
    return f"[{','.join(str(int(entry)) for entry in entries)}][{index}]"


def _shuffled(draws: Generator, items: Iterable[int]) -> list[int]:
    result = list(items)
    draws.shuffle(result)
    return result


def _switches(draws: Generator, length: int) -> list[int]:
    """Zeros and ones, with at least one of each."""
    ones = 1 + draws.below(length - 1)
    return _shuffled(draws, [1] * ones + [0] * (length - ones))


def _window(draws: Generator) -> list[int]:
    """All five cells, or four adjacent ones."""
    return [[0, 1, 2, 3, 4], [0, 1, 2, 3, 4], [0, 1, 2, 3], [1, 2, 3, 4]][draws.below(4)]


def generations(draws: Generator) -> str:
    """Life with ageing: live neighbours decide birth and survival, and the dying fade out."""
    live = " + ".join(f"[0,1,0,0][c{cell}]" for cell in (0, 1, 3, 4))
    born = _lookup([0, *_switches(draws, 4)], live)
    survives = _lookup(_switches(draws, 5), live)
    return f"[0,2,3,0][c2] + [1,0,0,0][c2]*{born} - [0,1,0,0][c2]*{survives}"


def sandpile(draws: Generator) -> str:
    """A tall pile topples onto its neighbours, and grains above a height of three are lost."""
    critical = 2 + draws.below(2)
    shed = 1 + draws.below(critical)
    kept = _lookup((height - shed * (height >= critical) for height in range(4)), "c2")
    topples = [height >= critical for height in range(4)]
    donors = sorted(_shuffled(draws, (0, 1, 3, 4))[: 3 + draws.below(2)])
    received = " + ".join(_lookup(topples, f"c{cell}") for cell in donors)
    # Wind takes a grain from every pile, in half of the draws.
    wind = draws.below(2)
    heights = (min(3, max(0, grains - wind)) for grains in range(3 + len(donors)))
    return _lookup(heights, f"{kept} + {received}")


def rank_filter(draws: Generator) -> str:
    """A weighted median, or another order statistic, of the window."""
    weights = dict.fromkeys(_window(draws), 1)
    weights[1 + draws.below(3)] += draws.below(2)
    total = sum(weights.values())
    rank = 2 + draws.below(total - 2)
    # The statistic is the number of levels that enough of the cells reach.
    levels = []
    for level in (1, 2, 3):
        reaching = " + ".join(
            _lookup((weight * (state >= level) for state in range(4)), f"c{cell}")
            for cell, weight in weights.items()
        )
        levels.append(_lookup((count >= rank for count in range(total + 1)), reaching))
    statistic = " + ".join(levels)
    return f"3 - ({statistic})" if draws.below(2) else statistic


def long_product(draws: Generator) -> str:
    """One digit, carries included, of a product of two-digit numbers in base four."""
    left = "4*c0 + c1" if draws.below(2) else "c0 + 4*c1"
    right = "4*c3 + c4" if draws.below(2) else "c3 + 4*c4"
    factors = [f"({number} + 1)" if draws.below(2) else f"({number})" for number in (left, right)]
    addend = ("", " + c2", " + 4*c2", " + 5*c2")[draws.below(4)]
    return _lookup((value // 4 for value in range(16)), f"({'*'.join(factors)}{addend}) % 16")


def pointer(draws: Generator) -> str:
    """The centre's state is an address: it names the neighbour to copy."""
    targets = _shuffled(draws, (0, 1, 3, 4))
    copied = " + ".join(
        f"{_lookup((state == address for state in range(4)), 'c2')}*c{cell}"
        for address, cell in enumerate(targets)
    )
    return _lookup(_shuffled(draws, range(4)), copied) if draws.below(2) else copied


def knockout(draws: Generator) -> str:
    """Four species play a game like rock, paper, scissors, and the cup's winner takes the cell."""
    # Each species beats the next in a ring; the two remaining pairs are drawn.
    ring = _shuffled(draws, range(4))
    winners = [pair // 4 for pair in range(16)]
    for first, second in ((0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (1, 3)):
        a, b = ring[first], ring[second]
        upset = abs(first - second) == 2 and draws.below(2)
        winners[4 * a + b] = winners[4 * b + a] = b if upset else a

    def play(home: str, away: str) -> str:
        return _lookup(winners, f"4*{home} + {away}")

    seeds = [f"c{cell}" for cell in _shuffled(draws, _window(draws))]
    champion = play(play(seeds[0], seeds[1]), play(seeds[2], seeds[3]))
    return play(champion, seeds[4]) if len(seeds) == 5 else champion


def second_order(draws: Generator) -> str:
    """Fredkin's reversible scheme: a cell holds a spin and its past, and the field flips it."""
    near, far = ((1, 1), (2, 1), (1, 2))[draws.below(3)]
    inner, outer = "c1 % 2 + c3 % 2", "c0 % 2 + c4 % 2"
    field = " + ".join(
        spins if coupling == 1 else f"{coupling}*({spins})"
        for coupling, spins in ((near, inner), (far, outer))
    )
    flips = _lookup(_switches(draws, 2 * (near + far) + 1), field)
    # The low bit is the spin now, and the high bit is the spin one step ago.
    return f"2*(c2 % 2) + ([0,0,1,1][c2] + {flips}) % 2"


def roughness(draws: Generator) -> str:
    """An edge detector: the steps between adjacent cells are added up and quantised."""
    # A step costs its height, its square, or one for any wall at all.
    power = draws.below(3)
    costs = [abs(step) ** power if step else 0 for step in range(-3, 4)]
    pairs = _window(draws)[:-1]
    energy = " + ".join(_lookup(costs, f"c{cell} - c{cell + 1} + 3") for cell in pairs)
    candidates = (range(1, len(pairs) + 1), range(2, 8), range(3, 15))[power]
    cuts = _shuffled(draws, candidates)[:3]
    grades = [sum(value >= cut for cut in cuts) for value in range(max(costs) * len(pairs) + 1)]
    return _lookup([3 - grade for grade in grades] if draws.below(2) else grades, energy)


FAMILIES = (
    generations,
    sandpile,
    rank_filter,
    long_product,
    pointer,
    knockout,
    second_order,
    roughness,
)
