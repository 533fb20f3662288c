epochs: 1
workers: 0
