# The settings that are changed most often. Each is at its default, or else commented out.
# docs/configuration.md has the rest.
#
# Copy this file to config/application.yaml, which Spring Boot reads from the working folder, and
# keep the lines that you change.

server:
  # Any other address needs API keys and an admin password.
  address: 127.0.0.1
  port: 8080

formwork:
  # Hub ids or folders. The first loads at the start, and the others at first use.
  #models: [ibm-granite/granite-3.1-1b-a400m-instruct, /models/my-model]

  # auto takes MLX where it finds mlx-c and a GPU, and else the JVM. Or name one: mlx, jvm.
  backend: auto
  # 8 or 4 quantizes an unquantized checkpoint to that many bits as it loads.
  quantize: 0
  # The JVM backend's threads. 0 is one for each core; give replicas on one machine a share each.
  threads: 0

  # What the x-formwork-replica header says. The default is the server's own address and port.
  #replica: kitchen-mac

  # Better kept out of this file: set FORMWORK_SECURITY_API_KEYS and FORMWORK_SECURITY_ADMIN_PASSWORD.
  #security:
  #  api-keys: [a-long-random-key, the-key-that-replaces-it]
  #  admin-password: another-long-random-text

  # Defaults for requests that do not set these fields.
  #sampling:
  #  # Without this, each model's own setting applies. A small model extracts best at 0.
  #  temperature: 0
  constraints:
    # spaced or compact stops a model that pads its output.
    whitespace: flexible
    # Which keys must come in their declared order: required ones (flexible), all (schema) or none (any).
    property-order: flexible
    # Near max_tokens, close ends the document validly, fill also adds placeholders for required
    # values that do not fit, and cut just stops.
    on-budget: close
    # fail makes it a 422 when the schema changes a value that the model was writing.
    on-conflict: report
    # true repairs common mistakes in schemas, such as "type": "float", and reports each repair.
    repair-schema: true

  # Further names for the models. "*" is any name that is otherwise unknown.
  #aliases: {gpt-4.1: default}
  responses:
    store: true
    max-size: 64MB
    max-age: 24h
  limits:
    # A proxy in front has to allow more than these two.
    request-body: 8MB
    request-time: 10m
    # For a request that has no max_tokens.
    output-tokens: 4096
    # Past this, a request gets 429.
    waiting-requests: 256

  scheduler:
    # A larger batch raises total throughput, and slows each request.
    batch-size: 16

  #memory:
  #  # For the weights and KV caches of all models, outside the heap. It also caps the context
  #  # length. The default is taken from the machine's memory.
  #  budget: 8GB
  #  # A model without requests is unloaded after this long. By default it stays loaded.
  #  idle-time: 30m

  shutdown:
    # After SIGTERM, open requests run normally for drain-time. Any that are left are then wound
    # down within close-time.
    drain-time: 20s
    close-time: 8s

  admin:
    # false keeps prompts and outputs off the dashboard.
    show-text: true
