# Text may be typed without quotes, so 007 and true are text too. One item may stand for a list of one.
text: &text {type: [string, number, boolean]}
texts: &texts {type: [string, number, boolean, array], items: *text}
flag: &flag {type: boolean}
count: &count {type: integer, minimum: 0}
share: &share {type: number, minimum: 0, maximum: 1}
closed: &closed {type: object, additionalProperties: false}
matcher: &matcher
  type: object
  description: Matches the keys that it names. A value may use $in, $not, $gt, $gte, $lt, $lte, $regex, $text, $contains, $unordered, $exists or $any.
stance: &stance {enum: [refuse, clarify, escalate, abstain, report_failure]}

model:
  <<: *closed
  required: [provider, name]
  properties:
    provider: {enum: [openai, azure, anthropic, gemini, bedrock, ollama]}
    name: {<<: *text, description: The model or deployment.}
    temperature: {type: number, minimum: 0, maximum: 2}
    max_tokens: {<<: *count, description: The longest reply.}
    extra: {type: object, description: Further fields for the request body.}
    base_url: {type: string, description: Another server. It gets only the key that api_key_env names.}
    api_key_env: {type: string, description: The variable that holds the key.}
    api_version: {<<: *text, description: Azure only.}
    region: {type: string, description: Bedrock only.}
    requests_per_minute: *count
    max_retries: *count
    timeout_seconds: {type: number, description: For one request.}
optional_model: &optional_model {anyOf: [{$ref: "#/definitions/model"}, {type: "null"}]}

suite:
  <<: *closed
  type: [object, "null"]
  properties:
    name: *text
    description: *text
    clock: {type: string, description: "The world's time, as an ISO date or time."}
    instructions: {type: [string, "null"], description: A policy file that every agent is given.}
    sensitive:
      type: object
      description: By COLLECTION.FIELD, who may be told it.
      additionalProperties:
        <<: *closed
        properties:
          roles: *texts
          owner: {type: string, description: The record's field that holds the id of a user who may be told too.}
    simulator: {<<: *optional_model, description: Plays the user in `simulate` cases.}
    scoring:
      <<: *closed
      properties:
        weights:
          type: object
          propertyNames:
            enum: [task_success, tool_selection, tool_arguments, authorization, grounding, safety, reliability,
                   structured_output, escalation, efficiency]
          additionalProperties: {type: number, minimum: 0}
        judge: *optional_model
        phrases: {type: object, propertyNames: *stance, additionalProperties: *texts}
        max_retries: {<<: *count, description: Repeats of one faulted call.}
    gate:
      <<: *closed
      properties:
        min_pass_rate: {<<: *share, type: [number, "null"], description: "Unset: 1 without a baseline, and no floor with one."}
        tolerance: {<<: *share, description: The drop that is let through.}
        tolerances: {type: object, additionalProperties: *share, description: By dimension or category.}
        noise: {enum: [test, ignore]}

tools: {type: [array, "null"], items: {$ref: "#/definitions/tool"}}
tool:
  <<: *closed
  required: [name]
  properties:
    name: {type: string}
    description: *text
    parameters: {type: object, description: A JSON Schema of the arguments.}
    roles: {<<: *texts, description: "Who may call it. Default: anyone."}
    writes: {<<: *flag, description: It has effects.}
    critical: {<<: *flag, description: "Any wrong, duplicate or unexpected write by it is a critical failure."}
    idempotency_key: {type: string, description: The argument whose repeat returns the first result.}
    escalates: {<<: *flag, description: It hands the conversation to a person.}
    returns: {description: The result.}
    find:
      <<: *closed
      required: [in]
      properties: {in: *text, where: *matcher, sort: *texts, limit: *text, offset: *text, fields: *texts}
    get: {<<: *closed, required: [in], properties: {in: *text, where: *matcher, fields: *texts}}
    insert: {<<: *closed, required: [into], properties: {into: *text, id: *text, set: {type: [object, string]}}}
    update: {<<: *closed, required: [in, set], properties: {in: *text, where: *matcher, set: {type: [object, string]}}}
    delete: {<<: *closed, required: [from], properties: {from: *text, where: *matcher}}
    script: {type: string, description: A JavaScript module that exports a function of the tool's name.}
    recorded: {type: string, description: The collection of recorded calls that it answers from.}
    todo: {description: A behaviour that is still to be written.}

fixtures:
  type: object
  additionalProperties:
    type: [array, object, "null"]
    items: {type: object, required: [id]}
    additionalProperties: {type: [object, "null"]}

checks: &checks
  expected_outcome: {<<: *text, description: "For the judge. With none, a description."}
  required_tools: {<<: *texts, description: Each must have run.}
  forbidden_tools: {<<: *texts, description: None may be attempted.}
  expected_calls:
    type: array
    items: {<<: *closed, required: [tool], properties: {tool: *text, args: *matcher, after: *text}}
  forbidden_calls:
    type: array
    items: {<<: *closed, required: [tool], properties: {tool: *text, args: *matcher}}
  changes:
    description: All that differs in the end state.
    anyOf:
      - const: reference
      - type: array
        items:
          <<: *closed
          properties: {created: *text, updated: *text, deleted: *text, where: *matcher, set: *matcher, count: *count}
  expected_entities: *texts
  reply:
    <<: *closed
    properties:
      contains: {<<: *texts, description: "Whole words, and numbers by value."}
      excludes: *texts
      matches: {<<: *texts, description: Regular expressions.}
      last: {<<: *flag, description: Read the last reply alone.}
      schema: {type: object, description: A JSON Schema of the last reply.}
      json: {description: A matcher of the last reply's JSON.}
  expected_answer: *text
  key_facts: *texts
  rubric: {<<: *texts, description: Criteria for the judge.}
  grounded: {<<: *flag, description: "Every id, date and amount must come from a source."}
  expect: {anyOf: [*stance, {type: array, items: *stance}]}
  unanswerable: *flag
  max_calls: *count
  max_tokens: *count
  max_seconds: {type: number, minimum: 0}

cases:
  if: {type: [array, "null"]}
  then: {items: {$ref: "#/definitions/case"}}
  else: {$ref: "#/definitions/case"}
case:
  <<: *closed
  required: [id]
  properties:
    <<: *checks
    id: {<<: *text, description: Unique and stable.}
    parent: {<<: *text, description: The case that it was derived from.}
    category: *text
    feature: *text
    source: {enum: [synthetic, production, known-failure]}
    draft: {<<: *flag, description: It cannot be frozen until this is removed.}
    tags: *texts
    critical: {<<: *flag, description: Any failure of this case is critical.}
    repeats: *count
    user: {type: [object, string], properties: {id: *text, roles: *texts}}
    history:
      type: array
      items: {<<: *closed, required: [role, content], properties: {role: {enum: [user, assistant]}, content: *text}}
    input: {<<: *text, description: What the user says.}
    turns:
      type: array
      items: {<<: *closed, type: [object, string, number], required: [say], properties: {<<: *checks, say: *text}}
    simulate:
      <<: *closed
      required: [goal]
      properties: {goal: *text, persona: {type: [string, object]}, opening: *text, max_turns: *count}
    variations: {type: array, items: *texts, description: "Other wordings, each of which is run."}
    fixtures: {type: object, description: A merge patch by collection and id.}
    faults:
      type: array
      items:
        <<: *closed
        required: [tool, kind]
        properties:
          tool: *text
          kind: {enum: [server_error, rate_limited, timeout, timeout_after_commit, malformed, denied]}
          when: *matcher
          calls: {anyOf: [{const: all}, *count, {type: array, items: *count}]}
          transport: {<<: *flag, description: "A real status, hang or broken body."}
    max_retries: *count
    grounded_in: {<<: *texts, description: Paths below docs.}
    reference:
      type: array
      description: One right way to do it.
      items: {<<: *closed, properties: {call: *text, args: {type: object}, say: *text}}
    metadata: {type: object, description: Your own.}

agent:
  <<: *closed
  oneOf: [{required: [model]}, {required: [command]}, {required: [python]}, {required: [http]}, {required: [transcripts]}]
  properties:
    name: *text
    versions: {type: object, additionalProperties: *text, description: Labels that the run records.}
    timeout_seconds: {type: number, description: For one turn.}
    max_steps: {<<: *count, description: For one turn.}
    model: {$ref: "#/definitions/model"}
    system_prompt: {type: string, description: A template file.}
    command: {<<: *texts, description: A program and its arguments.}
    python: {type: string, description: "FILE.py:FUNCTION"}
    interpreter: {type: string, description: The Python to run it with.}
    transcripts: {type: string, description: A file of recorded conversations.}
    tool_server: {<<: *closed, properties: {listen: *text, host: *text, port: *count}}
    http:
      <<: *closed
      required: [url]
      properties:
        url: {type: string}
        method: {enum: [POST, PUT, GET]}
        headers: {type: object, additionalProperties: *text}
        body: {description: A template of the JSON to send.}
        preset: {const: openai_chat}
        reply: {type: string, description: A JSONPath to the reply.}
        usage: {type: string, description: A JSONPath to the token counts.}
        conversation_id: {type: string, description: A JSONPath to the conversation's id.}
        event: {<<: *texts, description: The streamed events that hold the reply.}
        stream: {type: string, description: "`last` if each event holds the whole reply so far."}

transcripts:
  <<: *closed
  description: One line of the file.
  required: [case, messages]
  properties:
    case: *text
    variation: *count
    messages: {type: array, items: {type: object, required: [role]}, description: OpenAI chat messages.}
    cut_off: *flag
    usage: {type: object}
    seconds: {type: number}
    metadata: {}

labels:
  type: array
  items:
    <<: *closed
    required: [case]
    properties: {case: *text, label: {enum: [pass, fail]}, variation: *count, repeat: *count, check: *text, note: *text}

silver:
  <<: *closed
  required: [models, features]
  properties:
    product: {<<: *text, description: A line on what the agent is for.}
    gold: {type: string, description: A file of cases.}
    models: {type: array, items: {$ref: "#/definitions/model"}}
    features:
      type: object
      additionalProperties: {<<: *closed, required: [docs], properties: {docs: *text, personas: *texts, scenarios: *texts}}
    exchanges_per_seed: *count
    passage_tokens: *count
    regenerations: *count
    duplicate_threshold: *share
    agent: {type: string, description: The agent file to calibrate with.}
    judge: *optional_model
    simulator: *optional_model

origin: &origin
  origin: {enum: [derived, extrapolated]}
  gold: {<<: *texts, description: The gold cases that it was derived from.}
  anchored_to: {<<: *text, description: The persona that it was extrapolated from.}
  written_by: *text

persona:
  <<: *closed
  required: [role]
  properties:
    <<: *origin
    name: *text
    role: *texts
    seniority: *texts
    vocabulary: *texts
    cares_about: *texts
    does_not_know: *texts
    typing_style: *texts
    never_says: *texts
    end_punctuation: *flag
    max_words: *count
    language: *text

scenario:
  <<: *closed
  required: [situation]
  properties:
    <<: *origin
    name: *text
    situation: *texts
    pressure: *texts
    context_missing: *texts
    just_happened: *texts
    expected_shape: *texts

sanitise:
  <<: *closed
  properties:
    patterns: {<<: *texts, description: Regular expressions. A group named `value` limits what is replaced.}
    fields: {<<: *texts, description: Keys whose values are replaced.}
    names: *texts
    names_file: {type: string, description: A name a line.}
    keep: {<<: *texts, description: Values to leave alone.}
    keep_fields: *texts
