# Arms that are hard to tell apart.
payouts: [0.45, 0.5, 0.55, 0.6]
