"""Records two controllers on the same seeds, in one report. Usage: cart_pole.py OUT"""

import sys

import gymnasium

from verify.gym import Recorder

OUT = sys.argv[1] if sys.argv[1:] else sys.exit(__doc__)

CONTROLLERS = {
    "angle": lambda position, speed, angle, spin: int(angle > 0),
    "damped": lambda position, speed, angle, spin: int(angle + 0.5 * spin > 0),
}

for number, (name, push) in enumerate(CONTROLLERS.items()):
    with Recorder(gymnasium.make("CartPole-v1"), OUT, arm=name, append=number > 0) as env:
        for seed in range(20):
            observation, _ = env.reset(seed=seed)
            done = False
            while not done:
                observation, _, terminated, truncated, _ = env.step(push(*observation))
                done = terminated or truncated
