# A branch can have a model of its own: add `target` and `models` here.
nodes:
  reasoning: {max_turns: 4}
  reflect: {max_rounds: 1}
