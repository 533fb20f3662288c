#!/bin/sh
# Compare the two agents. PYTHON picks the interpreter.
set -e
cd "$(dirname "$0")"
PYTHON=${PYTHON:-python}

"$PYTHON" train.py agent.params.epsilon=0.2 agent.name=curious
"$PYTHON" train.py agent=softmax \
    agent.params.temperature=0.05 \
    estimator.params.start=1.0 \
    bandit=close
