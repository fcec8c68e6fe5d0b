# A case is what a user says, and what the agent must do:
#
# - id: FIRST-001
#   input: Where is my order 1042?
#   required_tools: [a_tool_in_tools_yaml]
#   reply: {contains: [shipped]}
