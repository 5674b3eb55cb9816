# An agent.yml, and a pattern for its error.
unknown top-level key: {text: "target: a\nmodles: {a: {model: local}}", error: "agent.yml:2: unknown key 'modles'. Did you mean 'models'"}
unknown model key: {text: "models:\n  a:\n    modle: local", error: "agent.yml:3: .*Did you mean 'model'"}
unknown node setting: {text: "nodes:\n  reflect: {max_round: 1}", error: "agent.yml:2: .*Did you mean 'max_rounds'"}
bad value: {text: "nodes:\n  execute_sql:\n    timeout: -1", error: "agent.yml:3: 'timeout' in nodes.execute_sql: input should be greater"}
unknown node: {text: "p:\n  - schema_linking\n  - generate_sq", error: "agent.yml:3: unknown node 'generate_sq'. Did you mean 'generate_sql'"}
unknown plan: {text: "workflow: {plan: fixd}", error: "agent.yml:1: unknown plan 'fixd'. Did you mean 'fixed'"}
unknown strategy: {text: "reflection_nodes: {reasonin: [reasoning]}", error: "Did you mean 'reasoning'"}
unknown node in a strategy: {text: "reflection_nodes:\n  reasoning: [resoning]", error: "agent.yml:2: unknown node"}
a sub-workflow that includes itself: {text: "p: [schema_linking, q]\nq: [{parallel: [p]}]", error: "includes itself: p -> q -> p"}
no query to run: {text: "p: [schema_linking, execute_sql]", error: "execute_sql needs a query.* Add generate_sql or .*reasoning"}
no schema to write for: {text: "p: [generate_sql, output]", error: "generate_sql needs a schema"}
a branch cannot use its sibling: {text: "p: [{parallel: [schema_linking, generate_sql]}]", error: "needs a schema"}
the mistake is in the plan, not its part: {text: "part: [generate_sql]\np: [schema_linking, part, oops]", error: "unknown node 'oops'"}
an empty plan: {text: "p: []", error: "at least one item"}
settings on a step: {text: "p: [{generate_sql: {model: a}}]", error: "Put them under `nodes: generate_sql:`"}
a missing config: {text: "p: {steps: [reasoning], config: gone.yml}", error: "gone.yml does not exist"}
a missing prompt: {text: "nodes: {generate_sql: {prompt: gone.j2}}", error: "Cannot read gone.j2"}
a class that is no node: {text: "p: [json.JSONDecoder]", error: "not a subclass of text2sql.Node"}
a key twice: {text: "target: a\ntarget: b", error: "agent.yml:2: the key 'target' is already set on line 1"}
broken YAML: {text: "models:\n\ta: 1", error: "agent.yml:2: this is not valid YAML"}
a Python object: {text: "target: !!python/name:os.getcwd", error: "not valid YAML"}
an alias of itself: {text: "p: &a [*a]", error: "with its aliases"}
a later format: {text: "version: 2", error: "Upgrade text2sql"}
