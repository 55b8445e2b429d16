"""An agent: Expected Sarsa over actions and skills."""

from collections import defaultdict


class ExpectedSarsa:
    def __init__(self, rng, alpha, gamma, epsilon):
        self.rng, self.alpha, self.gamma, self.epsilon = rng, alpha, gamma, epsilon
        self.q = defaultdict(float)

    def greedy(self, state, choices, rng):
        best = max(self.q[state, choice] for choice in choices)
        tied = [choice for choice in choices if self.q[state, choice] == best]
        return tied[int(rng.random() * len(tied))]

    def act(self, state, choices):
        if self.rng.random() < self.epsilon:
            return choices[int(self.rng.random() * len(choices))]
        return self.greedy(state, choices, self.rng)

    def observe(self, transition):
        target = 0.0
        if not transition.terminated:
            later = [self.q[transition.next_state, choice] for choice in transition.next_choices]
            target = (1 - self.epsilon) * max(later) + self.epsilon * sum(later) / len(later)
        for reward in reversed(transition.rewards):
            target = reward + self.gamma * target
        key = transition.state, transition.choice
        self.q[key] += self.alpha * (target - self.q[key])
