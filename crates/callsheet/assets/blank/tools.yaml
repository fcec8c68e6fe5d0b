# Replace each `todo` with one behaviour. Until then, a trial that calls the tool ends in an error.
#   returns: {status: ok}
#   find: {in: orders, where: {customerId: $args.customerId}}    # records go in fixtures/
#   get: {in: orders, where: {id: $args.id}}
#   insert: {into: orders, id: "ORD-{n}"}
#   update: {in: orders, where: {id: $args.id}, set: {status: $args.status}}
#   delete: {from: orders, where: {id: $args.id}}
#   script: tools.js
# Check that `writes: true` is on each tool that changes something, and on no other.
