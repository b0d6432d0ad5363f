"""Records an evaluation on chosen seeds: a taxi that plans from the model. Usage: taxi.py OUT"""

import sys

import gymnasium

from verify.gym import Recorder

OUT = sys.argv[1] if sys.argv[1:] else sys.exit(__doc__)

taxi = gymnasium.make("Taxi-v4")
model = taxi.unwrapped.P
values = dict.fromkeys(model, 0.0)


def worth(state, action):
    outcomes = model[state][action]
    return sum(p * (reward + (0 if end else values[to])) for p, to, reward, end in outcomes)


for _ in range(20):  # no ride is longer
    values = {state: max(worth(state, action) for action in model[state]) for state in model}

with Recorder(taxi, OUT, arm="planner") as env:
    for seed in range(50):
        state, _ = env.reset(seed=seed)
        done = False
        while not done:
            _, action = max((worth(state, action), action) for action in model[state])
            state, _, terminated, truncated, _ = env.step(action)
            done = terminated or truncated
