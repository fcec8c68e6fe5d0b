# The tools that the agent offered its model. Each needs one of these, and only a live one really runs:
#   returns: {status: ok}
#   get: {in: orders, where: {id: $args.id}}    # records go in fixtures/; also find, insert, update, delete
#   script: tools.js
#   live: true
# A trial that calls a tool with a `todo` ends in an error.
# `writes: true` is a guess from the name. It belongs on each tool that changes something, and on no other.
