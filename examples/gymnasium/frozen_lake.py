"""Records a whole training run: Q-learning on the slippery lake. Usage: frozen_lake.py OUT"""

import sys

import gymnasium
import numpy as np

from verify.gym import Recorder

OUT = sys.argv[1] if sys.argv[1:] else sys.exit(__doc__)

EPISODES = 1000

chance = np.random.default_rng(0)
values = np.ones((16, 4))  # hope makes it explore

with Recorder(gymnasium.make("FrozenLake-v1"), OUT, arm="q-learning") as env:
    for _ in range(EPISODES):
        state, _ = env.reset()
        done = False
        while not done:
            action = np.argmax(values[state] + 1e-6 * chance.random(4))
            following, reward, terminated, truncated, _ = env.step(action)
            target = reward + (0 if terminated else 0.99 * values[following].max())
            values[state, action] += 0.1 * (target - values[state, action])
            state, done = following, terminated or truncated
