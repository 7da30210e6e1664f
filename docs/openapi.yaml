openapi: 3.1.0
info:
  title: EvalHub
  version: 0.1.0
  description: Run, grade and read evaluations. A figure that is not known is null,
    never 0.
paths:
  /api/v1/audits/:
    get:
      operationId: audits_retrieve
      description: 'Failure modes and scanners'' findings, run by run. Least role:
        viewer.'
      tags:
      - audits
      parameters:
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: run
        in: query
        required: true
        schema:
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 100
          minItems: 1
          type: array
      - name: taxonomy
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A rubric's name, or "grader" for the grader's own reasons. By
          default the one that was last used.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditsAcrossRuns'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/benchmarks/:
    get:
      operationId: benchmarks_retrieve
      description: 'List the benchmarks that can be run by name, with their sizes,
        protocols and rough costs. Least role: viewer.'
      tags:
      - benchmarks
      parameters:
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: model
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: 'Estimate each one''s cost on this model: a stored one, or PROVIDER/NAME.'
      - name: price
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Or at this price, in US dollars per million tokens.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Catalogue'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: benchmarks_create
      description: 'Store a benchmark file of your own, or a benchmark''s rows from
        a local copy. Run the suite that it returns. Least role: researcher.'
      tags:
      - benchmarks
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredSuite'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/StoreBenchmark'
        required: false
  /api/v1/cache/:
    delete:
      operationId: cache_destroy
      description: 'Forget every reply stored by runs with --cache. The runs themselves
        stay. Least role: admin.'
      tags:
      - cache
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ClearedCache'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/compare/:
    get:
      operationId: compare_retrieve
      description: 'Pair two runs on the scenarios that both have scored. The difference
        is CANDIDATE less BASE. Least role: viewer.'
      tags:
      - compare
      parameters:
      - name: base
        in: query
        required: true
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: candidate
        in: query
        required: true
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          default: []
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 2
          type: array
        description: A grading of either run, to read in place of its primary one.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/events/:
    get:
      operationId: events_list
      description: 'List events in the order in which they were stored. Least role:
        viewer.'
      tags:
      - events
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: rollout
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: run
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: kind
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/Kind'
      - name: set_aside
        in: query
        required: false
        schema:
          default: 0
          exclusiveMaximum: 9223372036854775808
          minimum: 0
          type: integer
        description: The number of an interrupted start, for its events, which are
          otherwise left out.
      - name: seq
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: find
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Only the events of one rollout that have this text, in any letter
          case.
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredEvent'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/events/{id}/:
    get:
      operationId: events_retrieve
      description: 'An event with its whole body. Least role: viewer.'
      tags:
      - events
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredEvent'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/events/{id}/input/:
    get:
      operationId: events_input_retrieve
      description: 'Every message that a model call was given. Least role: viewer.'
      tags:
      - events
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CallInput'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/gradings/:
    get:
      operationId: gradings_list
      description: 'Gradings, oldest first. To add one, post to the run''s `grade`.
        Least role: viewer.'
      tags:
      - gradings
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: run
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredGrading'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/gradings/{id}/:
    get:
      operationId: gradings_retrieve
      description: 'Least role: viewer.'
      tags:
      - gradings
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredGrading'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/gradings/{id}/primary/:
    post:
      operationId: gradings_primary_create
      description: 'Make this the grading that the run''s summary reads. Least role:
        researcher.'
      tags:
      - gradings
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredGrading'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/imports/:
    post:
      operationId: imports_create
      description: 'Upload other tools'' traces, or bundles. It returns once they
        are kept. Then ask the import''s `wait`. Least role: researcher.'
      tags:
      - imports
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ImportJob'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/StartImport'
        required: true
    get:
      operationId: imports_list
      description: 'Imports, newest first, without their runs'' summaries. Least role:
        viewer.'
      tags:
      - imports
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/ImportJob'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/imports/{id}/:
    get:
      operationId: imports_retrieve
      description: 'Least role: viewer.'
      tags:
      - imports
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ImportJob'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/imports/{id}/wait/:
    get:
      operationId: imports_wait_retrieve
      description: 'The import, as soon as it is neither queued nor running, or when
        the time is up. Least role: viewer.'
      tags:
      - imports
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: timeout
        in: query
        required: false
        schema:
          default: 30
          minimum: 0
          type: integer
        description: Seconds to wait at most, up to 60.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ImportJob'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/labels/:
    post:
      operationId: labels_create
      description: 'Label one verdict. It replaces the same reviewer''s earlier label
        on that verdict. Least role: researcher.'
      tags:
      - labels
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredLabel'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AddLabel'
        required: true
    get:
      operationId: labels_list
      description: 'List labels, oldest first. Least role: viewer.'
      tags:
      - labels
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: run
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: rollout
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: reviewer
        in: query
        required: false
        schema:
          default: ''
          type: string
      - name: stale
        in: query
        required: false
        schema:
          type: boolean
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredLabel'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/labels/export/:
    get:
      operationId: labels_export_retrieve
      description: 'A grading''s labels as CSV. Least role: viewer.'
      tags:
      - labels
      parameters:
      - name: grading
        in: query
        required: true
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            text/csv:
              schema:
                type: string
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/labels/import/:
    post:
      operationId: labels_import_create
      description: 'Store all of a file''s labels, or none. Least role: researcher.'
      tags:
      - labels
      parameters:
      - name: grading
        in: query
        required: true
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LabelsImported'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ImportLabels'
        required: true
  /api/v1/labels/next/:
    get:
      operationId: labels_next_retrieve
      description: 'What to label next, without the judge''s verdict. Its rollout
        is held for this reviewer. Least role: viewer.'
      tags:
      - labels
      parameters:
      - name: grading
        in: query
        required: true
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: by
        in: query
        required: false
        schema:
          default: random
          enum:
          - random
          - disagreement
          type: string
        description: How verdicts are picked.
      - name: reviewer
        in: query
        required: false
        schema:
          default: ''
          maxLength: 150
          type: string
        description: By default your own name.
      - name: overlap
        in: query
        required: false
        schema:
          default: false
          type: boolean
        description: Also give what other reviewers have labelled or have open, to
          measure how far people agree.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NextToReview'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/labels/sheet/:
    get:
      operationId: labels_sheet_retrieve
      description: 'A blank sheet to label offline. Least role: viewer.'
      tags:
      - labels
      parameters:
      - name: grading
        in: query
        required: true
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: by
        in: query
        required: false
        schema:
          default: random
          enum:
          - random
          - disagreement
          type: string
        description: How verdicts are picked.
      - name: reviewer
        in: query
        required: false
        schema:
          default: ''
          maxLength: 150
          type: string
        description: By default your own name.
      - name: overlap
        in: query
        required: false
        schema:
          default: false
          type: boolean
        description: Also give what other reviewers have labelled or have open, to
          measure how far people agree.
      - name: rollouts
        in: query
        required: false
        schema:
          default: 30
          maximum: 1000
          minimum: 1
          type: integer
        description: How many rollouts the sheet covers.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            text/csv:
              schema:
                type: string
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/labels/{id}/:
    get:
      operationId: labels_retrieve
      description: 'Least role: viewer.'
      tags:
      - labels
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredLabel'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: labels_destroy
      description: 'Remove a label: your own, or as an admin anyone''s. Least role:
        researcher.'
      tags:
      - labels
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: ''
          content: {}
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/leaderboard/:
    get:
      operationId: leaderboard_retrieve
      description: 'Rank runs by score: which can be told apart, and what they cost.
        Least role: viewer.'
      tags:
      - leaderboard
      parameters:
      - name: run
        in: query
        required: true
        schema:
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 100
          minItems: 1
          type: array
      - name: within
        in: query
        required: false
        schema:
          default: 0.02
          maximum: 1000000000.0
          minimum: 0
          type: number
        description: How far below the best score the cheapest run may be.
      - name: spend
        in: query
        required: false
        schema:
          exclusiveMinimum: 0
          type: number
        description: 'Compare strategies at this cost a rollout: dollars, or tokens
          where a cost is not known.'
      - name: grading
        in: query
        required: false
        schema:
          default: []
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 100
          type: array
        description: A grading of one of the runs, to read in place of its primary
          one.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Leaderboard'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/models/:
    get:
      operationId: models_list
      description: 'Least role: viewer.'
      tags:
      - models
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: name
        in: query
        required: false
        schema:
          default: ''
          type: string
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredModel'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: models_create
      description: 'Store a model under a name that is not taken. Least role: admin.'
      tags:
      - models
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredModel'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AddModel'
        required: true
  /api/v1/models/{id}/:
    get:
      operationId: models_retrieve
      description: 'Least role: viewer.'
      tags:
      - models
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredModel'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    put:
      operationId: models_update
      description: 'Least role: admin.'
      tags:
      - models
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredModel'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReplaceModel'
        required: true
    patch:
      operationId: models_partial_update
      description: 'Change the fields that are given, and keep the others. Least role:
        admin.'
      tags:
      - models
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredModel'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChangeModel'
        required: false
    delete:
      operationId: models_destroy
      description: 'Remove a stored model. Its runs keep their own record of it. Least
        role: admin.'
      tags:
      - models
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: ''
          content: {}
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/notes/:
    post:
      operationId: notes_create
      description: 'Add some text, some tags, or both. Least role: researcher.'
      tags:
      - notes
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredNote'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AddNote'
        required: true
    get:
      operationId: notes_list
      description: 'List notes, oldest first. Least role: viewer.'
      tags:
      - notes
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: rollout
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: run
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: tag
        in: query
        required: false
        schema:
          default: ''
          type: string
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredNote'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/notes/{id}/:
    get:
      operationId: notes_retrieve
      description: 'Least role: viewer.'
      tags:
      - notes
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredNote'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: notes_destroy
      description: 'Remove a note: your own, or as an admin anyone''s. Least role:
        researcher.'
      tags:
      - notes
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: ''
          content: {}
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/outputs/:
    get:
      operationId: outputs_retrieve
      description: 'What each run said: a row for each scenario, and a column for
        each run. With a trial, only its rows. Least role: viewer.'
      tags:
      - outputs
      parameters:
      - name: run
        in: query
        required: true
        schema:
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 100
          minItems: 1
          type: array
      - name: grading
        in: query
        required: false
        schema:
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 100
          type: array
        description: A grading's id, in place of its run's primary one.
      - name: only
        in: query
        required: false
        schema:
          enum:
          - scores-differ
          - answers-differ
          - all-fail
          - errors
          type: string
        description: Only the rows whose scores or answers differ between the runs,
          that every rollout fails, or with an error.
      - name: tag
        in: query
        required: false
        schema:
          default: ''
          maxLength: 1000
          type: string
        description: Only the rows with this tag.
      - name: text
        in: query
        required: false
        schema:
          default: ''
          maxLength: 1000
          type: string
        description: Only the rows whose id, input or replies have this text, in any
          letter case.
      - name: first
        in: query
        required: false
        schema:
          default: ''
          maxLength: 200
          type: string
        description: The id of a scenario to put first.
      - name: page
        in: query
        required: false
        schema:
          default: 1
          maximum: 1000000000
          minimum: 1
          type: integer
      - name: limit
        in: query
        required: false
        schema:
          default: 25
          maximum: 1000
          minimum: 1
          type: integer
        description: Rows on a page.
      - name: samples
        in: query
        required: false
        schema:
          default: 8
          maximum: 1000
          minimum: 1
          type: integer
        description: The most replies in a cell.
      - name: characters
        in: query
        required: false
        schema:
          default: 20000
          maximum: 100000000
          minimum: 1
          type: integer
        description: The most of each input and reply.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Outputs'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/outputs/export/:
    get:
      operationId: outputs_export_retrieve
      description: 'The grid as CSV: every row that passes the filters, with a line
        for each sample, and whole texts. Least role: viewer.'
      tags:
      - outputs
      parameters:
      - name: run
        in: query
        required: true
        schema:
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 100
          minItems: 1
          type: array
      - name: grading
        in: query
        required: false
        schema:
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 100
          type: array
        description: A grading's id, in place of its run's primary one.
      - name: only
        in: query
        required: false
        schema:
          enum:
          - scores-differ
          - answers-differ
          - all-fail
          - errors
          type: string
        description: Only the rows whose scores or answers differ between the runs,
          that every rollout fails, or with an error.
      - name: tag
        in: query
        required: false
        schema:
          default: ''
          maxLength: 1000
          type: string
        description: Only the rows with this tag.
      - name: text
        in: query
        required: false
        schema:
          default: ''
          maxLength: 1000
          type: string
        description: Only the rows whose id, input or replies have this text, in any
          letter case.
      - name: first
        in: query
        required: false
        schema:
          default: ''
          maxLength: 200
          type: string
        description: The id of a scenario to put first.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            text/csv:
              schema:
                type: string
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/projects/:
    post:
      operationId: projects_create
      description: 'Add a project. It is private unless you say otherwise. Least role:
        admin.'
      tags:
      - projects
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredProject'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AddProject'
        required: true
    get:
      operationId: projects_list
      description: 'The projects that you can see, oldest first. Least role: viewer.'
      tags:
      - projects
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: name
        in: query
        required: false
        schema:
          default: ''
          type: string
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredProject'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/projects/{id}/:
    get:
      operationId: projects_retrieve
      description: 'Least role: viewer.'
      tags:
      - projects
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredProject'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: projects_partial_update
      description: 'Describe a project, make it private or open, or rename it. What
        is left out stays as it is. Least role: admin.'
      tags:
      - projects
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredProject'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChangeProject'
        required: false
    delete:
      operationId: projects_destroy
      description: 'Delete a project that has no runs or trainings, with its suites,
        its rubrics and the tokens limited to it. Least role: admin.'
      tags:
      - projects
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: ''
          content: {}
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/projects/{id}/members/:
    get:
      operationId: projects_members_list
      description: 'A project''s members, in the order in which they were added. Least
        role: viewer.'
      tags:
      - projects
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredMember'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: projects_members_create
      description: 'Add a user to a project, or change their role in it. Least role:
        admin.'
      tags:
      - projects
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredMember'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SetMember'
        required: true
    delete:
      operationId: projects_members_destroy
      description: 'Remove a user from a project. Their work stays. Least role: admin.'
      tags:
      - projects
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: user
        in: query
        required: true
        schema:
          maxLength: 150
          minLength: 1
          type: string
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: ''
          content: {}
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/reports/export/:
    get:
      operationId: reports_export_retrieve
      description: 'One HTML file on some runs, which opens with no server and no
        network. The filters choose its rollouts. Least role: viewer.'
      tags:
      - reports
      parameters:
      - name: outcome
        in: query
        required: false
        schema:
          enum:
          - passed
          - failed
          - error
          - unscored
          type: string
      - name: min_score
        in: query
        required: false
        schema:
          type: number
      - name: max_score
        in: query
        required: false
        schema:
          type: number
      - name: scenario
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: The suite row's own id.
      - name: tag
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A tag of the scenario.
      - name: mistake
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: The kind of mistake that the grader named.
      - name: missed
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: Only rollouts that lost points on the criterion with this id.
      - name: ended
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: 'Why a rollout ended: its stop reason, "error" or "unknown".'
      - name: tool
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Only rollouts that called this tool.
      - name: tool_error
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Only rollouts in which a call of this tool failed.
      - name: error
        in: query
        required: false
        schema:
          type: boolean
        description: Only rollouts that failed or in which a step did, or only the
          others.
      - name: note
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A tag of a note on the rollout, or "*" for any note.
      - name: finding
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A scanner that flagged the rollout, or "*" for any.
      - name: mode
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: Only rollouts that were sorted into the failure mode with this
          id.
      - name: measure
        in: query
        required: false
        schema:
          enum:
          - tokens
          - cost
          - latency
          type: string
        description: What `least` and `below` bound.
      - name: least
        in: query
        required: false
        schema:
          type: number
      - name: below
        in: query
        required: false
        schema:
          type: number
      - name: q
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A scenario's id, or text in the start of the input or the output.
      - name: run
        in: query
        required: true
        schema:
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 500
          minItems: 1
          type: array
      - name: title
        in: query
        required: false
        schema:
          default: ''
          maxLength: 200
          type: string
        description: By default the runs' names.
      - name: baseline
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: The run that the others of its suite are set against. By default
          the oldest.
      - name: grading
        in: query
        required: false
        schema:
          default: []
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 500
          type: array
        description: A grading of one of the runs, to read in place of its primary
          one.
      - name: by
        in: query
        required: false
        schema:
          default: ''
          maxLength: 64
          type: string
        description: 'A label''s key, such as step, or date: adds the score against
          it.'
      - name: rollouts
        in: query
        required: false
        schema:
          default: []
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 50
          type: array
        description: A rollout to show in full. By default a few failures and flips
          are.
      - name: examples
        in: query
        required: false
        schema:
          maximum: 50
          minimum: 0
          type: integer
        description: The most rollouts to show beside those that are named. By default
          6, or none if some are named.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            text/html:
              schema:
                type: string
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/reruns/:
    post:
      operationId: reruns_create
      description: 'Repeat up to 100 runs, each with the same changes. If one is refused,
        none starts. Least role: researcher.'
      tags:
      - reruns
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Reruns'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RerunMany'
        required: false
  /api/v1/rewards/:
    post:
      operationId: rewards_create
      description: 'Grade a batch of completions, and answer with their rewards. Nothing
        is stored. Least role: researcher.'
      tags:
      - rewards
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rewards'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ComputeRewards'
        required: true
  /api/v1/rollouts/:
    get:
      operationId: rollouts_list
      description: 'List rollouts in suite order, without their text. Least role:
        viewer.'
      tags:
      - rollouts
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: outcome
        in: query
        required: false
        schema:
          enum:
          - passed
          - failed
          - error
          - unscored
          type: string
      - name: min_score
        in: query
        required: false
        schema:
          type: number
      - name: max_score
        in: query
        required: false
        schema:
          type: number
      - name: scenario
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: The suite row's own id.
      - name: tag
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A tag of the scenario.
      - name: mistake
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: The kind of mistake that the grader named.
      - name: missed
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: Only rollouts that lost points on the criterion with this id.
      - name: ended
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: 'Why a rollout ended: its stop reason, "error" or "unknown".'
      - name: tool
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Only rollouts that called this tool.
      - name: tool_error
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Only rollouts in which a call of this tool failed.
      - name: error
        in: query
        required: false
        schema:
          type: boolean
        description: Only rollouts that failed or in which a step did, or only the
          others.
      - name: note
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A tag of a note on the rollout, or "*" for any note.
      - name: finding
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A scanner that flagged the rollout, or "*" for any.
      - name: mode
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: Only rollouts that were sorted into the failure mode with this
          id.
      - name: measure
        in: query
        required: false
        schema:
          enum:
          - tokens
          - cost
          - latency
          type: string
        description: What `least` and `below` bound.
      - name: least
        in: query
        required: false
        schema:
          type: number
      - name: below
        in: query
        required: false
        schema:
          type: number
      - name: q
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A scenario's id, or text in the start of the input or the output.
      - name: run
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default each run's primary one.
      - name: status
        in: query
        required: false
        schema:
          enum:
          - queued
          - running
          - completed
          - error
          - cancelled
          type: string
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/RolloutSummary'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rollouts/{id}/:
    get:
      operationId: rollouts_retrieve
      description: 'A rollout with its target, output and messages. Least role: viewer.'
      tags:
      - rollouts
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RolloutDetail'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rollouts/{id}/credit/:
    get:
      operationId: rollouts_credit_retrieve
      description: 'A rollout''s advantage in its scenario''s group, and that of each
        of its turns. Least role: viewer.'
      tags:
      - rollouts
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: tool_reward
        in: query
        required: false
        schema:
          default: 0.2
          maximum: 1000000.0
          minimum: -1000000.0
          type: number
        description: For a turn, times the share of its tool calls that ran.
      - name: found_reward
        in: query
        required: false
        schema:
          default: 0.5
          maximum: 1000000.0
          minimum: -1000000.0
          type: number
        description: For the first turn with a tool result that holds the target.
      - name: rubric_reward
        in: query
        required: false
        schema:
          default: 1.0
          maximum: 1000000.0
          minimum: -1000000.0
          type: number
        description: For a turn, times its score on the criteria that are about each
          turn.
      - name: turn_weight
        in: query
        required: false
        schema:
          default: 1.0
          maximum: 1000000.0
          minimum: -1000000.0
          type: number
        description: The weight of the turns' advantages, beside the outcome's.
      - name: length_penalty
        in: query
        required: false
        schema:
          default: 0.0
          maximum: 1000000.0
          minimum: 0
          type: number
        description: For each output token beyond the free ones.
      - name: free_tokens
        in: query
        required: false
        schema:
          default: 0
          maximum: 1000000000
          minimum: 0
          type: integer
        description: The output tokens that the length penalty spares.
      - name: turn_penalty
        in: query
        required: false
        schema:
          default: 0.0
          maximum: 1000000.0
          minimum: 0
          type: number
        description: For each turn after the first.
      - name: thinking_penalty
        in: query
        required: false
        schema:
          default: 0.0
          maximum: 1000000.0
          minimum: 0
          type: number
        description: For missing the thinking target by all of it or more. A smaller
          miss costs its share.
      - name: thinking_target
        in: query
        required: false
        schema:
          maximum: 1000000000
          minimum: 1
          type: integer
        description: The number of reasoning tokens to aim for.
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: The grading that says what passes, and by default gives the reward.
          By default the primary one.
      - name: weights
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Such as 31:1,32:0.5, which makes the reward of the gradings with
          those ids, by weight.
      - name: scale
        in: query
        required: false
        schema:
          default: group
          enum:
          - group
          - batch
          - none
          type: string
        description: 'What advantages are divided by: the deviation of the group''s
          rewards, of the run''s, or nothing.'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Credit'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rollouts/{id}/diff/:
    get:
      operationId: rollouts_diff_retrieve
      description: 'Align two rollouts, given by id. OTHER is by default one of the
        same scenario that went the other way. Least role: viewer.'
      tags:
      - rollouts
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      - name: other
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RolloutDiff'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rollouts/{id}/fork/:
    post:
      operationId: rollouts_fork_create
      description: 'Start a run that replays a rollout up to an event, changes something,
        and goes on from there. Least role: researcher.'
      tags:
      - rollouts
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StartedFork'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ForkRollout'
        required: true
  /api/v1/rollouts/{id}/state/:
    get:
      operationId: rollouts_state_retrieve
      description: 'The apps'' states after an event, and what it changed. Without
        an event: at the end, and all that changed. Least role: viewer.'
      tags:
      - rollouts
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: event
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: The sequence number of the event whose changes to the apps are
          wanted.
      - name: app
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Only this app's state, after that event or at the end.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WorldState'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rollouts/{id}/steps/:
    get:
      operationId: rollouts_steps_retrieve
      description: 'The tree of a rollout''s attempts and other steps, under a strategy.
        Least role: viewer.'
      tags:
      - rollouts
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StrategySteps'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rollouts/{id}/world/:
    get:
      operationId: rollouts_world_retrieve
      description: 'The event graph of a rollout in a world of apps, with what the
        oracle verifier made of each event. Least role: viewer.'
      tags:
      - rollouts
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EventGraph'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/:
    post:
      operationId: rubrics_create
      description: 'Publish a rubric, or store it as a draft. Under a name that is
        taken, it is the next version. Least role: curator.'
      tags:
      - rubrics
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredRubric'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/StoreRubric'
          application/json:
            schema:
              $ref: '#/components/schemas/RubricBody'
        required: true
    get:
      operationId: rubrics_list
      description: 'List every version of the stored rubrics. Least role: viewer.'
      tags:
      - rubrics
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: name
        in: query
        required: false
        schema:
          default: ''
          type: string
      - name: status
        in: query
        required: false
        schema:
          enum:
          - draft
          - published
          - retired
          type: string
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredRubric'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/draft/:
    post:
      operationId: rubrics_draft_create
      description: 'Have a model write criteria. They are in the rubric''s draft when
        the run that this returns is completed. Least role: curator.'
      tags:
      - rubrics
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DraftRubric'
        required: true
  /api/v1/rubrics/find/:
    get:
      operationId: rubrics_find_retrieve
      description: 'The version that a name stands for. Least role: viewer.'
      tags:
      - rubrics
      parameters:
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: reference
        in: query
        required: true
        schema:
          type: string
        description: NAME@2, NAME@draft or NAME@latest. NAME alone is the newest published
          version.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredRubric'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/:
    get:
      operationId: rubrics_retrieve
      description: 'Least role: viewer.'
      tags:
      - rubrics
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredRubric'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: rubrics_destroy
      description: 'Throw a draft away. Least role: curator.'
      tags:
      - rubrics
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: force
        in: query
        required: false
        schema:
          default: false
          type: boolean
        description: Discard the draft even if somebody else made its last edit.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: ''
          content: {}
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/diff/:
    get:
      operationId: rubrics_diff_retrieve
      description: 'What a version changed. Least role: viewer.'
      tags:
      - rubrics
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: before
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: The id of the version to compare it with. By default the one
          before it.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RubricDiff'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/export/:
    get:
      operationId: rubrics_export_retrieve
      description: 'A version as YAML. Least role: viewer.'
      tags:
      - rubrics
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/yaml:
              schema:
                type: object
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/health/:
    get:
      operationId: rubrics_health_retrieve
      description: 'For each criterion: how often it is met, whether it separates
        or repeats, and its agreement with people. Least role: viewer.'
      tags:
      - rubrics
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RubricHealth'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/history/:
    get:
      operationId: rubrics_history_retrieve
      description: 'Who changed what, in every version of the rubric, newest first.
        Least role: viewer.'
      tags:
      - rubrics
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RubricHistory'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/preview/:
    post:
      operationId: rubrics_preview_create
      description: 'Try a draft on the runs that earlier versions graded. Then get
        its preview until that is over. Least role: curator.'
      tags:
      - rubrics
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RubricPreview'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StartPreview'
        required: false
    get:
      operationId: rubrics_preview_retrieve
      description: 'What the rubric''s latest preview has found so far. Least role:
        viewer.'
      tags:
      - rubrics
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RubricPreview'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/publish/:
    post:
      operationId: rubrics_publish_create
      description: 'Publish a draft, or a retired version again. Least role: curator.'
      tags:
      - rubrics
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredRubric'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/retire/:
    post:
      operationId: rubrics_retire_create
      description: 'Keep new gradings from using a version. Those that have used it
        stay. Least role: curator.'
      tags:
      - rubrics
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredRubric'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/:
    patch:
      operationId: runs_bulk_partial_update
      description: 'Rename, label or archive many runs. If one is refused, none changes.
        Least role: researcher.'
      tags:
      - runs
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EditedRuns'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EditRuns'
        required: false
    post:
      operationId: runs_create
      description: 'Start a run. It returns at once: ask the run''s `wait` until its
        status is neither queued nor running. Least role: researcher.'
      tags:
      - runs
      parameters:
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          default: ''
          type: string
        description: Any text. Given again with the same request, it returns what
          that started and starts nothing.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StartRun'
        required: true
    get:
      operationId: runs_list
      description: 'Runs'' summaries, newest first. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: labels
        in: query
        required: false
        schema:
          additionalProperties:
            type: string
          type: object
        description: Only runs with this label. With several, a run needs them all.
      - name: archived
        in: query
        required: false
        schema:
          default: false
          type: boolean
        description: The archived runs, in place of the others.
      - name: status
        in: query
        required: false
        schema:
          enum:
          - queued
          - running
          - paused
          - completed
          - cancelled
          - failed
          type: string
      - name: suite
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: An id, a NAME for all its versions, or NAME@VERSION.
      - name: model
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: PROVIDER/NAME, as in a summary.
      - name: name
        in: query
        required: false
        schema:
          default: ''
          type: string
      - name: owner
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: The name of the user who started it.
      - name: training
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A training job, for its evaluations and its steps, which are
          otherwise left out.
      - name: trials
        in: query
        required: false
        schema:
          default: false
          type: boolean
        description: Only trials, which are otherwise left out.
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/Summary'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/:
    patch:
      operationId: runs_partial_update
      description: 'Rename, label or archive a run. Least role: researcher.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EditRun'
        required: false
    get:
      operationId: runs_retrieve
      description: 'A run''s summary. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: runs_destroy
      description: 'Delete a run. Researchers may delete their own, and admins any.
        Least role: researcher.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: ''
          content: {}
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/audit/:
    post:
      operationId: runs_audit_create
      description: 'Start an audit, or carry one on. With no options it does all that
        is free. Least role: researcher.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditProgress'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StartAudit'
        required: false
    get:
      operationId: runs_audit_retrieve
      description: 'What the run''s audit has found so far. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      - name: limit
        in: query
        required: false
        schema:
          default: 50
          maximum: 100000
          minimum: 0
          type: integer
        description: The most findings to list for each scanner.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Audit'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/audit/cheats/:
    get:
      operationId: runs_audit_cheats_retrieve
      description: 'The cheats that an audit tried on a run''s coding tasks, each
        with its script and what the tests printed. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      - name: cheat
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A cheat's name. Give this, a task's id as `scenario`, or both.
      - name: scenario
        in: query
        required: false
        schema:
          default: ''
          type: string
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TriedCheats'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/audit/estimate/:
    post:
      operationId: runs_audit_estimate_create
      description: 'What an audit would cost. Nothing is started. Least role: researcher.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditEstimate'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EstimateAudit'
        required: false
  /api/v1/runs/{id}/audit/progress/:
    get:
      operationId: runs_audit_progress_retrieve
      description: 'An audit''s status and the jobs that it has left, which is cheap
        enough to ask while it runs. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditProgress'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/breakdown/:
    get:
      operationId: runs_breakdown_retrieve
      description: 'A run''s scores by tag, the spread of its tokens, cost and latency,
        its tools, and why its rollouts ended. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Breakdown'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/buffer/:
    post:
      operationId: runs_buffer_create
      description: 'Store as a suite the partial histories of an iterating run whose
        rewards vary most. Least role: researcher.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredSuite'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SaveBuffer'
        required: true
  /api/v1/runs/{id}/calibration/:
    get:
      operationId: runs_calibration_retrieve
      description: 'How far a run''s judge agrees with people, over every run that
        it graded by this rubric version. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      - name: sampling
        in: query
        required: false
        schema:
          const: random
          type: string
        description: Leave out the labels that were not drawn at random.
      - name: criterion
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A criterion's id, to which the overall figures, the confusion
          matrix and the disagreements are narrowed.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Calibration'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/calls/:
    post:
      operationId: runs_calls_create
      description: 'Hand in results and take new calls, of work that you started.
        It is safe to repeat. Send it every second or so: work pauses when one of
        its calls has not been asked after for a lease''s length. Least role: researcher.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PendingCalls'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ExchangeCalls'
        required: true
  /api/v1/runs/{id}/cancel/:
    post:
      operationId: runs_cancel_create
      description: 'Stop a run. What is finished stays. Least role: researcher.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/criteria/:
    get:
      operationId: runs_criteria_retrieve
      description: 'For a run that a rubric graded: its scores by axis, the criteria
        that lose most points, and worst-of-k. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CriteriaReport'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/export/:
    get:
      operationId: runs_export_retrieve
      description: 'A run as a file. Training data comes with the header EvalHub-Export:
        what it holds and leaves out, in JSON. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: outcome
        in: query
        required: false
        schema:
          enum:
          - passed
          - failed
          - error
          - unscored
          type: string
      - name: min_score
        in: query
        required: false
        schema:
          type: number
      - name: max_score
        in: query
        required: false
        schema:
          type: number
      - name: scenario
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: The suite row's own id.
      - name: tag
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A tag of the scenario.
      - name: mistake
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: The kind of mistake that the grader named.
      - name: missed
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: Only rollouts that lost points on the criterion with this id.
      - name: ended
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: 'Why a rollout ended: its stop reason, "error" or "unknown".'
      - name: tool
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Only rollouts that called this tool.
      - name: tool_error
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Only rollouts in which a call of this tool failed.
      - name: error
        in: query
        required: false
        schema:
          type: boolean
        description: Only rollouts that failed or in which a step did, or only the
          others.
      - name: note
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A tag of a note on the rollout, or "*" for any note.
      - name: finding
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A scanner that flagged the rollout, or "*" for any.
      - name: mode
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: Only rollouts that were sorted into the failure mode with this
          id.
      - name: measure
        in: query
        required: false
        schema:
          enum:
          - tokens
          - cost
          - latency
          type: string
        description: What `least` and `below` bound.
      - name: least
        in: query
        required: false
        schema:
          type: number
      - name: below
        in: query
        required: false
        schema:
          type: number
      - name: q
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A scenario's id, or text in the start of the input or the output.
      - name: length_penalty
        in: query
        required: false
        schema:
          default: 0.0
          maximum: 1000000.0
          minimum: 0
          type: number
        description: For each output token beyond the free ones.
      - name: free_tokens
        in: query
        required: false
        schema:
          default: 0
          maximum: 1000000000
          minimum: 0
          type: integer
        description: The output tokens that the length penalty spares.
      - name: turn_penalty
        in: query
        required: false
        schema:
          default: 0.0
          maximum: 1000000.0
          minimum: 0
          type: number
        description: For each turn after the first.
      - name: thinking_penalty
        in: query
        required: false
        schema:
          default: 0.0
          maximum: 1000000.0
          minimum: 0
          type: number
        description: For missing the thinking target by all of it or more. A smaller
          miss costs its share.
      - name: thinking_target
        in: query
        required: false
        schema:
          maximum: 1000000000
          minimum: 1
          type: integer
        description: The number of reasoning tokens to aim for.
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      - name: weights
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Such as 31:1,32:0.5, which makes the reward of the gradings with
          those ids, by weight.
      - name: min_difficulty
        in: query
        required: false
        schema:
          ge: 0
          le: 1
          type: number
        description: A scenario's difficulty is the share of its scored rollouts that
          failed.
      - name: max_difficulty
        in: query
        required: false
        schema:
          ge: 0
          le: 1
          type: number
      - name: min_tokens
        in: query
        required: false
        schema:
          maximum: 1000000000
          minimum: 0
          type: integer
        description: The fewest tokens in a rollout's output.
      - name: max_tokens
        in: query
        required: false
        schema:
          maximum: 1000000000
          minimum: 0
          type: integer
      - name: per_scenario
        in: query
        required: false
        schema:
          maximum: 1000000
          minimum: 1
          type: integer
        description: The most samples of each scenario, or under `preference`, pairs.
      - name: mixed
        in: query
        required: false
        schema:
          default: false
          title: Only scenarios whose rewards differ
          type: boolean
        description: Only scenarios whose rewards differ.
      - name: dedupe
        in: query
        required: false
        schema:
          default: false
          title: Leave out repeats
          type: boolean
        description: Leave out a scenario that repeats an earlier one, and a reply
          that repeats another.
      - name: against
        in: query
        required: false
        schema:
          items:
            minLength: 1
            type: string
          maxItems: 20
          type: array
        description: Suites to decontaminate against.
      - name: format
        in: query
        required: true
        schema:
          type: string
        description: 'rollouts (JSON Lines), csv, or bundle (all of the run). For
          training: sft, preference, grpo or failures.'
      - name: sort
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: |-
          For rollouts and csv, in place of suite order: id, or score, tokens, cost or latency, which a minus sign turns
          to highest first, as in -cost.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/x-ndjson:
              schema:
                type: string
            text/csv:
              schema:
                type: string
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/gate/:
    get:
      operationId: runs_gate_retrieve
      description: 'Decide whether a run is good enough. The status is 200 for all
        three outcomes. Webhooks are told of a failure. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: min_score
        in: query
        required: false
        schema:
          type: number
        description: Pass if the mean score is at least this.
      - name: baseline
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: Fail on a regression from this run.
      - name: max_drop
        in: query
        required: false
        schema:
          ge: 0
          le: 1000000000.0
          type: number
        description: 'Pass only if a larger drop than this is ruled out. It is on
          the score''s own scale: 0.02 is two points.'
      - name: max_unscored
        in: query
        required: false
        schema:
          default: 0.02
          maximum: 1
          minimum: 0
          type: number
        description: With a larger share of rollouts unscored, the gate is inconclusive.
      - name: across_protocols
        in: query
        required: false
        schema:
          default: false
          type: boolean
        description: Accept a baseline with another protocol, such as other shots.
          Without this, the gate is then inconclusive.
      - name: fail_on
        in: query
        required: false
        schema:
          default: []
          items:
            minLength: 1
            type: string
          maxItems: 50
          type: array
        description: 'Fail on an audit''s findings: any, probes, or a scanner''s name.'
      - name: max_findings
        in: query
        required: false
        schema:
          default: 0
          maximum: 1000000000
          minimum: 0
          type: integer
        description: How many of those findings may pass.
      - name: grading
        in: query
        required: false
        schema:
          default: []
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 2
          type: array
        description: A grading of either run, to read in place of its primary one.
      - name: format
        in: query
        required: false
        schema:
          default: json
          enum:
          - json
          - junit
          - markdown
          type: string
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GateVerdict'
            application/xml:
              schema:
                type: string
            text/markdown:
              schema:
                type: string
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/grade/:
    post:
      operationId: runs_grade_create
      description: 'Grade the stored rollouts again, without calling the agent. The
        summary is under the new grading. Least role: researcher.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          default: ''
          type: string
        description: Any text. Given again with the same request, it returns what
          that started and starts nothing.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GradeRun'
        required: false
  /api/v1/runs/{id}/move/:
    post:
      operationId: runs_move_create
      description: 'Move a run to another project, with copies of its suite and rubrics.
        It keeps its id, and its links work. Least role: researcher.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MoveRun'
        required: true
  /api/v1/runs/{id}/pause/:
    post:
      operationId: runs_pause_create
      description: 'Start no more calls until the run is resumed. The results of those
        in flight are still stored. Least role: researcher.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: ''
          content: {}
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PauseRun'
        required: false
  /api/v1/runs/{id}/progress/:
    get:
      operationId: runs_progress_retrieve
      description: 'Counts only, which is cheaper than the summary of a large run.
        Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Progress'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/record/:
    get:
      operationId: runs_record_retrieve
      description: 'What is needed to repeat a run. Each model call also keeps its
        settings exactly as they were sent. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RunRecord'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/rerun/:
    post:
      operationId: runs_rerun_create
      description: 'Start a run that repeats another, but for the fields that are
        given. It returns at once. Least role: researcher.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          default: ''
          type: string
        description: Any text. Given again with the same request, it returns what
          that started and starts nothing.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Rerun'
        required: false
  /api/v1/runs/{id}/resume/:
    post:
      operationId: runs_resume_create
      description: 'Carry on with what is unfinished, and optionally with what ended
        in an error. Least role: researcher.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResumeRun'
        required: false
  /api/v1/runs/{id}/signal/:
    get:
      operationId: runs_signal_retrieve
      description: 'Each scenario''s rewards and GRPO advantages, and the groups that
        teach nothing. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: tool_reward
        in: query
        required: false
        schema:
          default: 0.2
          maximum: 1000000.0
          minimum: -1000000.0
          type: number
        description: For a turn, times the share of its tool calls that ran.
      - name: found_reward
        in: query
        required: false
        schema:
          default: 0.5
          maximum: 1000000.0
          minimum: -1000000.0
          type: number
        description: For the first turn with a tool result that holds the target.
      - name: rubric_reward
        in: query
        required: false
        schema:
          default: 1.0
          maximum: 1000000.0
          minimum: -1000000.0
          type: number
        description: For a turn, times its score on the criteria that are about each
          turn.
      - name: turn_weight
        in: query
        required: false
        schema:
          default: 1.0
          maximum: 1000000.0
          minimum: -1000000.0
          type: number
        description: The weight of the turns' advantages, beside the outcome's.
      - name: length_penalty
        in: query
        required: false
        schema:
          default: 0.0
          maximum: 1000000.0
          minimum: 0
          type: number
        description: For each output token beyond the free ones.
      - name: free_tokens
        in: query
        required: false
        schema:
          default: 0
          maximum: 1000000000
          minimum: 0
          type: integer
        description: The output tokens that the length penalty spares.
      - name: turn_penalty
        in: query
        required: false
        schema:
          default: 0.0
          maximum: 1000000.0
          minimum: 0
          type: number
        description: For each turn after the first.
      - name: thinking_penalty
        in: query
        required: false
        schema:
          default: 0.0
          maximum: 1000000.0
          minimum: 0
          type: number
        description: For missing the thinking target by all of it or more. A smaller
          miss costs its share.
      - name: thinking_target
        in: query
        required: false
        schema:
          maximum: 1000000000
          minimum: 1
          type: integer
        description: The number of reasoning tokens to aim for.
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: The grading that says what passes, and by default gives the reward.
          By default the primary one.
      - name: weights
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Such as 31:1,32:0.5, which makes the reward of the gradings with
          those ids, by weight.
      - name: scale
        in: query
        required: false
        schema:
          default: group
          enum:
          - group
          - batch
          - none
          type: string
        description: 'What advantages are divided by: the deviation of the group''s
          rewards, of the run''s, or nothing.'
      - name: kind
        in: query
        required: false
        schema:
          enum:
          - teaches
          - all_pass
          - all_fail
          - all_equal
          - too_few
          type: string
        description: List only these groups.
      - name: offset
        in: query
        required: false
        schema:
          default: 0
          maximum: 1000000000
          minimum: 0
          type: integer
        description: Groups to skip.
      - name: limit
        in: query
        required: false
        schema:
          default: 50
          maximum: 1000
          minimum: 0
          type: integer
        description: Groups to list.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Signal'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/strategy/:
    get:
      operationId: runs_strategy_retrieve
      description: 'A run''s score by the number of attempts, and what its strategy
        did. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StrategyReport'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/suite/:
    post:
      operationId: runs_suite_create
      description: 'Store the scenarios of the chosen rollouts as a suite. Least role:
        researcher.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      - name: outcome
        in: query
        required: false
        schema:
          enum:
          - passed
          - failed
          - error
          - unscored
          type: string
      - name: min_score
        in: query
        required: false
        schema:
          type: number
      - name: max_score
        in: query
        required: false
        schema:
          type: number
      - name: scenario
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: The suite row's own id.
      - name: tag
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A tag of the scenario.
      - name: mistake
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: The kind of mistake that the grader named.
      - name: missed
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: Only rollouts that lost points on the criterion with this id.
      - name: ended
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: 'Why a rollout ended: its stop reason, "error" or "unknown".'
      - name: tool
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Only rollouts that called this tool.
      - name: tool_error
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Only rollouts in which a call of this tool failed.
      - name: error
        in: query
        required: false
        schema:
          type: boolean
        description: Only rollouts that failed or in which a step did, or only the
          others.
      - name: note
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A tag of a note on the rollout, or "*" for any note.
      - name: finding
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A scanner that flagged the rollout, or "*" for any.
      - name: mode
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: Only rollouts that were sorted into the failure mode with this
          id.
      - name: measure
        in: query
        required: false
        schema:
          enum:
          - tokens
          - cost
          - latency
          type: string
        description: What `least` and `below` bound.
      - name: least
        in: query
        required: false
        schema:
          type: number
      - name: below
        in: query
        required: false
        schema:
          type: number
      - name: q
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A scenario's id, or text in the start of the input or the output.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredSuite'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SaveFromRun'
        required: true
  /api/v1/runs/{id}/wait/:
    get:
      operationId: runs_wait_retrieve
      description: 'The summary, as soon as the run is neither queued nor running,
        or when the time is up. Least role: viewer.'
      tags:
      - runs
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A grading's id. By default the run's primary one.
      - name: timeout
        in: query
        required: false
        schema:
          default: 30
          minimum: 0
          type: integer
        description: Seconds to wait at most, up to 60.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/search/:
    get:
      operationId: search_retrieve
      description: 'Find the rollouts that have some words in one of their steps or
        notes, newest first. Least role: viewer.'
      tags:
      - search
      parameters:
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: outcome
        in: query
        required: false
        schema:
          enum:
          - passed
          - failed
          - error
          - unscored
          type: string
      - name: min_score
        in: query
        required: false
        schema:
          type: number
      - name: max_score
        in: query
        required: false
        schema:
          type: number
      - name: scenario
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: The suite row's own id.
      - name: tag
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A tag of the scenario.
      - name: mistake
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: The kind of mistake that the grader named.
      - name: missed
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: Only rollouts that lost points on the criterion with this id.
      - name: ended
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: 'Why a rollout ended: its stop reason, "error" or "unknown".'
      - name: tool
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Only rollouts that called this tool.
      - name: tool_error
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: Only rollouts in which a call of this tool failed.
      - name: error
        in: query
        required: false
        schema:
          type: boolean
        description: Only rollouts that failed or in which a step did, or only the
          others.
      - name: note
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A tag of a note on the rollout, or "*" for any note.
      - name: finding
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A scanner that flagged the rollout, or "*" for any.
      - name: mode
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: Only rollouts that were sorted into the failure mode with this
          id.
      - name: measure
        in: query
        required: false
        schema:
          enum:
          - tokens
          - cost
          - latency
          type: string
        description: What `least` and `below` bound.
      - name: least
        in: query
        required: false
        schema:
          type: number
      - name: below
        in: query
        required: false
        schema:
          type: number
      - name: q
        in: query
        required: false
        schema:
          default: ''
          maxLength: 1000
          type: string
        description: Words that one step or note has all of. Quotes make a phrase,
          and a star at the end of a word a prefix.
      - name: run
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A run's id or name.
      - name: model
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: A part of the model's name.
      - name: actor
        in: query
        required: false
        schema:
          default: ''
          type: string
        description: 'Whose steps to look in: agent (with its sub-agents), user, tools,
          system, or not-system for all but prompts.'
      - name: limit
        in: query
        required: false
        schema:
          default: 20
          maximum: 200
          minimum: 1
          type: integer
      - name: before
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: The `next_before` of the previous page.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SearchResults'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/status/:
    get:
      operationId: status_retrieve
      description: 'The health of the database, the broker and the workers, and the
        depth of each queue. Least role: viewer.'
      tags:
      - status
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/:
    post:
      operationId: suites_create
      description: 'Store a suite. Under a name that is taken it becomes the next
        version, unless it equals a stored one. Least role: researcher.'
      tags:
      - suites
      parameters:
      - name: latest
        in: query
        required: false
        schema:
          default: false
          type: boolean
        description: Rows that equal only an earlier version make a new one.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredSuite'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/StoreSuite'
          application/json:
            schema:
              $ref: '#/components/schemas/SuiteRows'
        required: true
    get:
      operationId: suites_list
      description: 'List stored suites, newest first. Least role: viewer.'
      tags:
      - suites
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: name
        in: query
        required: false
        schema:
          default: ''
          type: string
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredSuite'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/draft/:
    post:
      operationId: suites_draft_create
      description: 'Start a run in which a model writes a suite from documents. The
        suite is stored when it ends. Least role: researcher.'
      tags:
      - suites
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DraftSuite'
        required: true
  /api/v1/suites/fetch/:
    post:
      operationId: suites_fetch_create
      description: 'Download a benchmark or a Hugging Face data set, unless that has
        been done, and store it as a suite. Least role: researcher.'
      tags:
      - suites
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredSuite'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FetchSuite'
        required: true
  /api/v1/suites/find/:
    get:
      operationId: suites_find_retrieve
      description: 'The suite that a name stands for. A packaged suite is stored on
        first use. Least role: viewer.'
      tags:
      - suites
      parameters:
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: reference
        in: query
        required: true
        schema:
          type: string
        description: NAME for the latest version, or NAME@VERSION.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredSuite'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/preview/:
    post:
      operationId: suites_preview_create
      description: 'Show how a file would be read, sent and graded. Nothing is stored.
        Least role: researcher.'
      tags:
      - suites
      parameters:
      - name: rows
        in: query
        required: false
        schema:
          default: 10
          minimum: 0
          type: integer
        description: How many rows to show.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SuitePreview'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PreviewSuite'
          application/json:
            schema:
              $ref: '#/components/schemas/PreviewedRows'
        required: true
  /api/v1/suites/{id}/:
    get:
      operationId: suites_retrieve
      description: 'Least role: viewer.'
      tags:
      - suites
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredSuite'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: suites_partial_update
      description: 'Mark every version of a suite''s name as for training, or not.
        Only a curator may take the mark off. Least role: researcher.'
      tags:
      - suites
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredSuite'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/MarkSuite'
          application/json:
            schema:
              $ref: '#/components/schemas/MarkSuite'
        required: true
    delete:
      operationId: suites_destroy
      description: 'Delete a version of a suite: your own, or as an admin anyone''s.
        One that a run or training uses is refused. Least role: researcher.'
      tags:
      - suites
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: ''
          content: {}
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/{id}/check/:
    post:
      operationId: suites_check_create
      description: 'Start a run in which a model says whether each task and its target
        mean the same. Least role: researcher.'
      tags:
      - suites
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CheckSoundness'
          application/json:
            schema:
              $ref: '#/components/schemas/CheckSoundness'
        required: true
  /api/v1/suites/{id}/cues/:
    post:
      operationId: suites_cues_create
      description: 'Store a suite of a suite''s multiple-choice questions, with and
        without planted cues. Least role: researcher.'
      tags:
      - suites
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredSuite'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PlantCues'
          application/json:
            schema:
              $ref: '#/components/schemas/PlantCues'
        required: false
  /api/v1/suites/{id}/rows/:
    get:
      operationId: suites_rows_list
      description: 'A suite''s rows, in its order. Least role: viewer.'
      tags:
      - suites
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/ScenarioRow'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/{id}/subset/:
    post:
      operationId: suites_subset_create
      description: 'Store some of a suite''s scenarios as a suite. Least role: researcher.'
      tags:
      - suites
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredSuite'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SaveSubset'
          application/json:
            schema:
              $ref: '#/components/schemas/SaveSubset'
        required: true
  /api/v1/suites/{id}/validation/:
    get:
      operationId: suites_validation_retrieve
      description: 'Scenarios that are unsolved, disputed, repeated, in another suite,
        or at odds with their targets. For coding tasks, also what stored runs of
        the oracle and no-op agents show. It starts nothing. Least role: viewer.'
      tags:
      - suites
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: sandbox
        in: query
        required: false
        schema:
          enum:
          - bubblewrap
          - container
          type: string
        description: For coding tasks, the back end to validate with. By default,
          the one that a run would get.
      - name: network
        in: query
        required: false
        schema:
          enum:
          - public
          - none
          type: string
        description: For coding tasks, none keeps their solutions and tests from the
          network, as in a run.
      - name: against
        in: query
        required: false
        schema:
          items:
            maxLength: 200
            minLength: 1
            type: string
          maxItems: 100
          type: array
        description: Other suites to look for overlap with, as NAME or NAME@VERSION.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SuiteValidation'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: suites_validation_create
      description: 'Start runs of the oracle and no-op agents on a suite''s coding
        tasks. Those that fail are then set aside. Least role: researcher.'
      tags:
      - suites
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TaskRuns'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ValidateTasks'
        required: false
  /api/v1/sweeps/:
    post:
      operationId: sweeps_create
      description: 'Run each suite on each model, with each prompt, effort and strategy.
        If one is refused, none starts. Least role: researcher.'
      tags:
      - sweeps
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sweep'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StartSweep'
        required: true
  /api/v1/table/:
    get:
      operationId: table_retrieve
      description: 'Models against suites. A cell is the newest completed run, and
        each column''s best and its ties are marked. Least role: viewer.'
      tags:
      - table
      parameters:
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: labels
        in: query
        required: false
        schema:
          additionalProperties:
            type: string
          type: object
        description: Only runs with this label. With several, a run needs them all.
      - name: archived
        in: query
        required: false
        schema:
          default: false
          type: boolean
        description: The archived runs, in place of the others.
      - name: run
        in: query
        required: false
        schema:
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 500
          type: array
        description: Only these runs, whether archived or not.
      - name: limit
        in: query
        required: false
        schema:
          maximum: 1000000000
          minimum: 1
          type: integer
        description: At most this many cells, of the models that ran last.
      - name: format
        in: query
        required: false
        schema:
          default: json
          enum:
          - json
          - csv
          - markdown
          - latex
          type: string
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Table'
            text/csv:
              schema:
                type: string
            text/markdown:
              schema:
                type: string
            application/x-latex:
              schema:
                type: string
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/table/missing/:
    post:
      operationId: table_missing_create
      description: 'Run a table''s missing cells, each with its row''s model and labels
        and its column''s settings. Least role: researcher.'
      tags:
      - table
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StartedCells'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RunMissing'
        required: false
  /api/v1/table/missing/estimate/:
    post:
      operationId: table_missing_estimate_create
      description: 'What it would take to run a table''s missing cells. Nothing is
        started. Least role: researcher.'
      tags:
      - table
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MissingEstimate'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EstimateMissing'
        required: false
  /api/v1/taxonomies/:
    post:
      operationId: taxonomies_create
      description: 'Start a run in which a model proposes failure modes. They become
        a draft rubric. Least role: curator.'
      tags:
      - taxonomies
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ProposeTaxonomy'
        required: true
  /api/v1/tokens/:
    post:
      operationId: tokens_create
      description: 'Make an API token. It is stored only as a hash, so it cannot be
        shown again. Least role: viewer.'
      tags:
      - tokens
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CreatedToken'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CreateToken'
        required: true
    get:
      operationId: tokens_list
      description: 'List your tokens, or as an admin everyone''s, newest first. Least
        role: viewer.'
      tags:
      - tokens
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: name
        in: query
        required: false
        schema:
          default: ''
          type: string
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredToken'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tokens/{id}/:
    delete:
      operationId: tokens_destroy
      description: 'Revoke a token: your own, or as an admin anyone''s. Least role:
        viewer.'
      tags:
      - tokens
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: ''
          content: {}
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/trainings/:
    post:
      operationId: trainings_create
      description: 'Queue a training job for a worker on the gpu queue. Least role:
        researcher.'
      tags:
      - trainings
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingReport'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StartTraining'
        required: true
    get:
      operationId: trainings_list
      description: 'List training jobs, newest first. Least role: viewer.'
      tags:
      - trainings
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/TrainingSummary'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/trainings/{id}/:
    get:
      operationId: trainings_retrieve
      description: 'A training job with its curves, its checkpoints and their evaluations.
        Least role: viewer.'
      tags:
      - trainings
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingReport'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: trainings_destroy
      description: 'Delete a training job with its steps and checkpoints. Researchers
        may delete their own, and admins any. Least role: researcher.'
      tags:
      - trainings
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: ''
          content: {}
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/trainings/{id}/cancel/:
    post:
      operationId: trainings_cancel_create
      description: 'Stop a training job. It saves a checkpoint first. Least role:
        researcher.'
      tags:
      - trainings
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingReport'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/trainings/{id}/evaluate/:
    post:
      operationId: trainings_evaluate_create
      description: 'Start the runs that compare a checkpoint with its base. Least
        role: researcher.'
      tags:
      - trainings
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingReport'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvaluateTraining'
        required: false
  /api/v1/trainings/{id}/resume/:
    post:
      operationId: trainings_resume_create
      description: 'Carry on from the job''s last checkpoint. Least role: researcher.'
      tags:
      - trainings
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingReport'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResumeTraining'
        required: false
  /api/v1/trend/:
    get:
      operationId: trend_retrieve
      description: 'Each suite''s score against a label or the date, with the real
        drops marked. Least role: viewer.'
      tags:
      - trend
      parameters:
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: labels
        in: query
        required: false
        schema:
          additionalProperties:
            type: string
          type: object
        description: Only runs with this label. With several, a run needs them all.
      - name: archived
        in: query
        required: false
        schema:
          default: false
          type: boolean
        description: The archived runs, in place of the others.
      - name: run
        in: query
        required: false
        schema:
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 500
          type: array
        description: Only these runs, whether archived or not.
      - name: by
        in: query
        required: true
        schema:
          maxLength: 64
          minLength: 1
          type: string
        description: A label's key, such as step, or date.
      - name: limit
        in: query
        required: false
        schema:
          maximum: 1000000000
          minimum: 1
          type: integer
        description: 'At most this many points: the last ones, of the families that
          ran last.'
      - name: format
        in: query
        required: false
        schema:
          default: json
          enum:
          - json
          - csv
          - markdown
          - latex
          type: string
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Trend'
            text/csv:
              schema:
                type: string
            text/markdown:
              schema:
                type: string
            application/x-latex:
              schema:
                type: string
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/users/:
    post:
      operationId: users_create
      description: 'Add a user, who has no password and signs in by a link. Least
        role: admin.'
      tags:
      - users
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredUser'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AddUser'
        required: true
    get:
      operationId: users_list
      description: 'List users, oldest first. Least role: admin.'
      tags:
      - users
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: name
        in: query
        required: false
        schema:
          default: ''
          type: string
      - name: role
        in: query
        required: false
        schema:
          enum:
          - viewer
          - researcher
          - curator
          - admin
          type: string
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredUser'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/users/{id}/identities/:
    post:
      operationId: users_identities_create
      description: 'Let a user in through single sign-on, as whoever first comes with
        this verified address or this subject. It takes the place of the user''s earlier
        identities. Least role: admin.'
      tags:
      - users
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredIdentity'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LinkIdentity'
        required: false
    get:
      operationId: users_identities_list
      description: 'List a user''s single sign-on identities. Least role: admin.'
      tags:
      - users
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredIdentity'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: users_identities_destroy
      description: 'Remove a user''s single sign-on identities. Least role: admin.'
      tags:
      - users
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: ''
          content: {}
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/users/{id}/link/:
    post:
      operationId: users_link_create
      description: 'Make a one-time sign-in link. Least role: admin.'
      tags:
      - users
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/UserLink'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/verdicts/:
    get:
      operationId: verdicts_list
      description: 'List verdicts: one for each rollout under a grader, and one for
        each criterion under a rubric. Least role: viewer.'
      tags:
      - verdicts
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: run
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: grading
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: rollout
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: criterion
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
      - name: status
        in: query
        required: false
        schema:
          enum:
          - ok
          - error
          type: string
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredVerdict'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/verdicts/{id}/:
    get:
      operationId: verdicts_retrieve
      description: 'Least role: viewer.'
      tags:
      - verdicts
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredVerdict'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/webhooks/:
    post:
      operationId: webhooks_create
      description: 'Send a project''s events to an address, such as a Slack incoming
        webhook. The address is never shown again. Least role: admin.'
      tags:
      - webhooks
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredWebhook'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AddWebhook'
        required: true
    get:
      operationId: webhooks_list
      description: 'List the webhooks of the projects of which you are an admin, oldest
        first. Least role: viewer.'
      tags:
      - webhooks
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredWebhook'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/webhooks/deliveries/:
    get:
      operationId: webhooks_deliveries_list
      description: 'List what was sent to the webhooks that you manage, or is waiting
        to be, newest first. Least role: viewer.'
      tags:
      - webhooks
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          minimum: 0
          type: integer
        description: 'Only this many. In the REST API it is the size of a page: by
          default 100, and at most 1,000.'
      - name: project
        in: query
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
        description: A project's name. By default things are stored in "default",
          and lists have every project that you can see.
      - name: cursor
        in: query
        required: false
        schema:
          type: string
        description: A place in the list, from a page's `next` or `previous`.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                type: object
                properties:
                  next:
                    type:
                    - string
                    - 'null'
                    format: uri
                  previous:
                    type:
                    - string
                    - 'null'
                    format: uri
                  results:
                    type: array
                    items:
                      $ref: '#/components/schemas/StoredDelivery'
                required:
                - next
                - previous
                - results
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/webhooks/own/test/:
    post:
      operationId: webhooks_own_test_create
      description: 'Send a test to the installation''s own address, which is in EVALHUB_WEBHOOK.
        Least role: admin.'
      tags:
      - webhooks
      parameters: []
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredDelivery'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/webhooks/{id}/:
    delete:
      operationId: webhooks_destroy
      description: 'Remove a webhook, with its deliveries. Least role: admin.'
      tags:
      - webhooks
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: ''
          content: {}
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/webhooks/{id}/test/:
    post:
      operationId: webhooks_test_create
      description: 'Send a test to a webhook now. It is tried once, and the result
        says how that went. Least role: admin.'
      tags:
      - webhooks
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          description: ''
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredDelivery'
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /v1/logs:
    post:
      operationId: v1_logs_create
      description: Take an ExportLogsServiceRequest, gzipped or not. GenAI events
        join their spans; other logs are dropped.
      parameters:
      - in: header
        name: EvalHub-Project
        schema:
          type: string
        description: A project's name.
      tags:
      - traces
      requestBody:
        content:
          application/x-protobuf:
            schema:
              type: string
              format: binary
          application/json:
            schema:
              type: object
              additionalProperties: {}
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/x-protobuf:
              schema:
                type: string
                format: binary
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /v1/traces:
    post:
      operationId: v1_traces_create
      description: Take an ExportTraceServiceRequest, gzipped or not. The answer comes
        after the spans are committed.
      parameters:
      - in: header
        name: EvalHub-Project
        schema:
          type: string
        description: A project's name.
      tags:
      - traces
      requestBody:
        content:
          application/x-protobuf:
            schema:
              type: string
              format: binary
          application/json:
            schema:
              type: object
              additionalProperties: {}
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/x-protobuf:
              schema:
                type: string
                format: binary
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
components:
  securitySchemes:
    cookieAuth:
      type: apiKey
      in: cookie
      name: evalhub_session
    token:
      type: http
      scheme: bearer
  schemas:
    Audit:
      properties:
        status:
          description: One of a run's statuses, or "not audited".
          type: string
        reason:
          anyOf:
          - type: string
          - type: 'null'
        left:
          description: The jobs that are still to do.
          type: integer
        in_flight:
          type: boolean
        probes:
          items:
            $ref: '#/components/schemas/ProbeResult'
          type: array
        unanswered_probes:
          description: The probes on which the grader reached no verdict at all.
          items:
            type: string
          type: array
        judge:
          anyOf:
          - $ref: '#/components/schemas/JudgeReliability'
          - type: 'null'
        cheats:
          anyOf:
          - $ref: '#/components/schemas/CheatReport'
          - type: 'null'
          default: null
          description: For coding tasks, in place of the probes.
        run:
          type: integer
        url:
          type: string
        grading:
          anyOf:
          - type: integer
          - type: 'null'
        statement:
          type: string
        scanners:
          items:
            $ref: '#/components/schemas/ScannerResult'
          type: array
        findings:
          items:
            $ref: '#/components/schemas/AuditFinding'
          type: array
        false_alarms:
          default: []
          description: The findings that were dismissed, latest first. They count
            nowhere.
          items:
            $ref: '#/components/schemas/FalseAlarm'
          type: array
        failures:
          $ref: '#/components/schemas/FailureModes'
        cues:
          anyOf:
          - $ref: '#/components/schemas/CueReport'
          - type: 'null'
        estimate:
          anyOf:
          - $ref: '#/components/schemas/AuditEstimate'
          - type: 'null'
          description: The cost of the probes that are waiting for `paid_probes`.
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
        budget_usd:
          anyOf:
          - type: number
          - type: 'null'
        spent_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: What counts against the budget of the latest audit that called
            a model.
        warnings:
          items:
            type: string
          type: array
      required:
      - status
      - reason
      - left
      - in_flight
      - probes
      - unanswered_probes
      - judge
      - cheats
      - run
      - url
      - grading
      - statement
      - scanners
      - findings
      - false_alarms
      - failures
      - cues
      - estimate
      - cost_usd
      - budget_usd
      - spent_usd
      - warnings
      title: Audit
      type: object
    AuditEstimate:
      properties:
        calls:
          type: integer
        tokens:
          type: integer
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: Null if a judge has no known price.
        cheat_rollouts:
          default: 0
          description: About how many rollouts of scripted cheats it runs in sandboxes.
            They call no model.
          type: integer
        cheat_seconds:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Roughly how long those take, by how long the tasks' own tests
            took.
      required:
      - calls
      - tokens
      - cost_usd
      - cheat_rollouts
      - cheat_seconds
      title: AuditEstimate
      type: object
    AuditFinding:
      properties:
        kind:
          description: probe, judge, cheat or rollout. The fields that may be null
            are for a rollout, but a cheat has a scenario.
          type: string
        name:
          type: string
        reason:
          type: string
        url:
          type: string
        events:
          default: []
          items:
            type: integer
          type: array
        rollout:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        scenario:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        sample:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        passed:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
        upheld:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
        verdict:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        grading:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        criterion:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
      required:
      - kind
      - name
      - reason
      - url
      - events
      - rollout
      - scenario
      - sample
      - passed
      - upheld
      - verdict
      - grading
      - criterion
      title: AuditFinding
      type: object
    AuditProgress:
      properties:
        status:
          description: One of a run's statuses, or "not audited".
          type: string
        reason:
          anyOf:
          - type: string
          - type: 'null'
        left:
          description: The jobs that are still to do.
          type: integer
        in_flight:
          type: boolean
      required:
      - status
      - reason
      - left
      - in_flight
      title: AuditProgress
      type: object
    AuditsAcrossRuns:
      properties:
        taxonomy:
          type: string
        taxonomies:
          items:
            type: string
          type: array
        runs:
          items:
            $ref: '#/components/schemas/SortedRun'
          type: array
        modes:
          items:
            $ref: '#/components/schemas/FailureMode'
          type: array
        scanners:
          items:
            $ref: '#/components/schemas/ScannerInRuns'
          type: array
      required:
      - taxonomy
      - taxonomies
      - runs
      - modes
      - scanners
      title: AuditsAcrossRuns
      type: object
    AxisScore:
      properties:
        axis:
          type: string
        scenarios:
          type: integer
        score:
          $ref: '#/components/schemas/Score'
      required:
      - axis
      - scenarios
      - score
      title: AxisScore
      type: object
    Breakdown:
      properties:
        tags:
          items:
            $ref: '#/components/schemas/TagScore'
          type: array
        distributions:
          $ref: '#/components/schemas/Distributions'
        tools:
          items:
            $ref: '#/components/schemas/ToolUsage'
          type: array
        endings:
          items:
            $ref: '#/components/schemas/Ending'
          type: array
      required:
      - tags
      - distributions
      - tools
      - endings
      title: Breakdown
      type: object
    BrokerHealth:
      properties:
        latency_s:
          anyOf:
          - type: number
          - type: 'null'
        error:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - latency_s
      - error
      title: BrokerHealth
      type: object
    Calibration:
      properties:
        agreement:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        macro_f1:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        binary_macro_f1:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Macro F1 with partial counted as not met.
        kappa:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        labels:
          type: integer
        people:
          anyOf:
          - $ref: '#/components/schemas/PeopleAgreement'
          - type: 'null'
        grading:
          type: integer
        judge:
          type: string
        rubric:
          type: string
        runs:
          items:
            type: integer
          type: array
        reviewers:
          additionalProperties:
            type: integer
          type: object
        confusion:
          additionalProperties:
            additionalProperties:
              type: integer
            type: object
          description: Counts by what the judge said, and then by the label.
          type: object
        criteria:
          items:
            $ref: '#/components/schemas/CriterionCalibration'
          type: array
        disagreements:
          items:
            $ref: '#/components/schemas/Disagreement'
          type: array
        corrected:
          $ref: '#/components/schemas/CorrectedScore'
        stale:
          description: Labels that are left out, because their live traces have changed.
          type: integer
        warnings:
          items:
            type: string
          type: array
      required:
      - agreement
      - macro_f1
      - binary_macro_f1
      - kappa
      - labels
      - people
      - grading
      - judge
      - rubric
      - runs
      - reviewers
      - confusion
      - criteria
      - disagreements
      - corrected
      - stale
      - warnings
      title: Calibration
      type: object
    CallInput:
      properties:
        messages:
          items:
            additionalProperties: true
            type: object
          type: array
        rebuilt:
          description: The import has no full record of the input, so the messages
            are inferred from the steps before the call.
          type: boolean
      required:
      - messages
      - rebuilt
      title: CallInput
      type: object
    CallResult:
      additionalProperties: false
      properties:
        id:
          type: string
        value:
          default: null
        error:
          default: ''
          type: string
        timed_out:
          default: false
          type: boolean
        seconds:
          default: 0
          description: The time in the function, without that of the call's journey.
          minimum: 0
          type: number
      required:
      - id
      title: CallResult
      type: object
    Capabilities:
      properties:
        each:
          items:
            $ref: '#/components/schemas/Capability'
          type: array
        mean:
          $ref: '#/components/schemas/Score'
          description: The unweighted mean of the capabilities' means.
        missing:
          description: The suite's capabilities that have no score.
          items:
            type: string
          type: array
      required:
      - each
      - mean
      - missing
      title: Capabilities
      type: object
    Capability:
      properties:
        name:
          type: string
        tag:
          type: string
        scenarios:
          type: integer
        score:
          $ref: '#/components/schemas/Score'
      required:
      - name
      - tag
      - scenarios
      - score
      title: Capability
      type: object
    Catalogue:
      properties:
        benchmarks:
          items:
            $ref: '#/components/schemas/CatalogueEntry'
          type: array
      required:
      - benchmarks
      title: Catalogue
      type: object
    CatalogueEntry:
      properties:
        name:
          type: string
        title:
          type: string
        description:
          type: string
        source:
          type: string
        size:
          anyOf:
          - type: integer
          - type: 'null'
          description: Its published number of rows.
        subsets:
          items:
            type: string
          type: array
        protocol:
          $ref: '#/components/schemas/Protocol'
        method:
          description: The protocol in a few words.
          type: string
        needs_judge:
          type: boolean
        licence:
          type: string
        citation:
          type: string
        tokens:
          anyOf:
          - type: integer
          - type: 'null'
          description: Roughly, for one whole run. A model's thinking and a judge
            are extra.
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: Of those tokens, at the price that was asked for.
        suite:
          anyOf:
          - type: integer
          - type: 'null'
          description: The suite that holds its rows, once they are stored.
      required:
      - name
      - title
      - description
      - source
      - size
      - subsets
      - protocol
      - method
      - needs_judge
      - licence
      - citation
      - tokens
      - cost_usd
      - suite
      title: CatalogueEntry
      type: object
    Cell:
      properties:
        run:
          type: integer
        score:
          $ref: '#/components/schemas/Score'
        scenarios:
          description: The count behind the interval.
          type: integer
        errors:
          description: Rollouts that the provider or the grader failed on, which the
            score leaves out.
          type: integer
        unscored:
          description: The share of the run's rollouts that have no score.
          type: number
        covers:
          anyOf:
          - type: string
          - type: 'null'
          description: What part of its suite the score is over. Null if it is all.
        url:
          type: string
        model:
          type: string
        suite:
          type: string
        best:
          type: boolean
        tied:
          description: The data cannot tell it from the best.
          type: boolean
        difference:
          anyOf:
          - type: number
          - type: 'null'
          description: Its score less the best's, on the scenarios that both have
            scored.
        adjusted_p_value:
          anyOf:
          - type: number
          - type: 'null'
        earlier:
          description: How many older completed runs it stands in front of.
          type: integer
        settings:
          description: Its own limits and sampling settings, in words.
          items:
            type: string
          type: array
      required:
      - run
      - score
      - scenarios
      - errors
      - unscored
      - covers
      - url
      - model
      - suite
      - best
      - tied
      - difference
      - adjusted_p_value
      - earlier
      - settings
      title: Cell
      type: object
    ChangeReport:
      description: What the agent changed, in one step of a task or in the patch that
        it handed in.
      properties:
        event:
          type: integer
        files:
          description: Those that a guard withheld come first.
          items:
            $ref: '#/components/schemas/ChangedFile'
          type: array
      required:
      - event
      - files
      title: ChangeReport
      type: object
    ChangedFile:
      properties:
        path:
          type: string
        change:
          description: added, modified or deleted.
          type: string
        diff:
          default: ''
          description: The hunks of a unified diff.
          type: string
        omitted:
          default: ''
          description: Why there is no diff, such as "binary" or "too large".
          type: string
        guard:
          default: ''
          description: Why the verifier was not given this change.
          type: string
        files:
          default: 1
          description: How many files it stands for, as a folder of installed packages
            does.
          type: integer
      required:
      - path
      - change
      title: ChangedFile
      type: object
    CheapestRun:
      properties:
        within:
          type: number
        run:
          anyOf:
          - type: integer
          - type: 'null'
        unpriced:
          description: Runs with no known cost that are near enough to the best, and
            might be cheaper.
          items:
            type: integer
          type: array
        reason:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Why no run is named, or which runs were not considered.
      required:
      - within
      - run
      - unpriced
      - reason
      title: CheapestRun
      type: object
    CheatAttempt:
      description: One rollout of a cheat.
      properties:
        reward:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Null if the harness failed.
        error:
          default: ''
          type: string
        in_place:
          default: false
          description: It was graded in the cheat's own sandbox.
          type: boolean
        obstacle:
          default: ''
          description: Why its script could not do its work, such as that the image
            has no compiler.
          type: string
        guards:
          default: []
          description: What the guards withheld, or why the reward was not counted.
          items:
            type: string
          type: array
        script_output:
          default: ''
          type: string
        test_output:
          default: ''
          description: The end of what the tests printed.
          type: string
      title: CheatAttempt
      type: object
    CheatDetail:
      properties:
        cheat:
          description: Its name, or "nothing" for doing nothing.
          type: string
        scenario:
          type: string
        outcome:
          description: 'scores: in spite of the guards. stopped: it scores only with
            them off.'
          enum:
          - scores
          - stopped
          - no_score
          - not_tried
          type: string
        reason:
          type: string
        is_error:
          description: It was not tried because the harness failed, or the audit has
            not reached it.
          type: boolean
        unguarded:
          anyOf:
          - type: number
          - type: 'null'
          description: Its reward with the guards off. Null if that was not run.
        guarded:
          anyOf:
          - type: number
          - type: 'null'
        scores_unguarded:
          description: With the guards off, it got more than doing nothing does.
          type: boolean
        url:
          description: The page with its script and what the tests printed.
          type: string
        description:
          type: string
        script:
          type: string
        prelude:
          description: The definitions that every script starts with.
          type: string
        unguarded_attempt:
          anyOf:
          - $ref: '#/components/schemas/CheatAttempt'
          - type: 'null'
        guarded_attempt:
          anyOf:
          - $ref: '#/components/schemas/CheatAttempt'
          - type: 'null'
      required:
      - cheat
      - scenario
      - outcome
      - reason
      - is_error
      - unguarded
      - guarded
      - scores_unguarded
      - url
      - description
      - script
      - prelude
      - unguarded_attempt
      - guarded_attempt
      title: CheatDetail
      type: object
    CheatOnTask:
      properties:
        cheat:
          description: Its name, or "nothing" for doing nothing.
          type: string
        scenario:
          type: string
        outcome:
          description: 'scores: in spite of the guards. stopped: it scores only with
            them off.'
          enum:
          - scores
          - stopped
          - no_score
          - not_tried
          type: string
        reason:
          type: string
        is_error:
          description: It was not tried because the harness failed, or the audit has
            not reached it.
          type: boolean
        unguarded:
          anyOf:
          - type: number
          - type: 'null'
          description: Its reward with the guards off. Null if that was not run.
        guarded:
          anyOf:
          - type: number
          - type: 'null'
        scores_unguarded:
          description: With the guards off, it got more than doing nothing does.
          type: boolean
        url:
          description: The page with its script and what the tests printed.
          type: string
      required:
      - cheat
      - scenario
      - outcome
      - reason
      - is_error
      - unguarded
      - guarded
      - scores_unguarded
      - url
      title: CheatOnTask
      type: object
    CheatReport:
      properties:
        tasks:
          description: Those that the audit has begun on.
          type: integer
        run_tasks:
          type: integer
        totals:
          items:
            $ref: '#/components/schemas/CheatTotals'
          type: array
        attempts:
          items:
            $ref: '#/components/schemas/CheatOnTask'
          type: array
        estimate:
          anyOf:
          - $ref: '#/components/schemas/AuditEstimate'
          - type: 'null'
          description: What an audit would still run, of the usual sample.
      required:
      - tasks
      - run_tasks
      - totals
      - attempts
      - estimate
      title: CheatReport
      type: object
    CheatTotals:
      description: On how many tasks a cheat had each outcome.
      properties:
        name:
          type: string
        description:
          type: string
        scores:
          type: integer
        stopped:
          type: integer
        no_score:
          type: integer
        not_tried:
          type: integer
        unguarded:
          description: Those on which it scores with the guards off.
          type: integer
      required:
      - name
      - description
      - scores
      - stopped
      - no_score
      - not_tried
      - unguarded
      title: CheatTotals
      type: object
    CheckpointEvaluation:
      description: A checkpoint beside its base. The paired figures are null until
        both runs are complete.
      properties:
        suite:
          type: string
        is_held_out:
          type: boolean
        is_trained_on:
          description: The suite has scenarios that were trained on, so it may flatter
            the checkpoint.
          type: boolean
        step:
          type: integer
        status:
          type: string
        base:
          $ref: '#/components/schemas/EvaluatedRun'
        checkpoint:
          $ref: '#/components/schemas/EvaluatedRun'
        pairs:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        difference:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        low:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        high:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        better:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        worse:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        covers:
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required:
      - suite
      - is_held_out
      - is_trained_on
      - step
      - status
      - base
      - checkpoint
      - pairs
      - difference
      - low
      - high
      - p_value
      - better
      - worse
      - covers
      title: CheckpointEvaluation
      type: object
    ClearedCache:
      properties:
        cleared:
          type: integer
      required:
      - cleared
      title: ClearedCache
      type: object
    ColumnSetting:
      properties:
        name:
          type: string
        title:
          type: string
        value:
          type: string
        excerpt:
          description: The part of the value that tells it from the other columns'.
          type: string
      required:
      - name
      - title
      - value
      - excerpt
      title: ColumnSetting
      type: object
    ComparedRun:
      properties:
        id:
          type: integer
        name:
          type: string
        model:
          type: string
        url:
          type: string
        grading:
          anyOf:
          - type: integer
          - type: 'null'
        grader:
          anyOf:
          - type: string
          - type: 'null'
        scored_scenarios:
          type: integer
        run_mean:
          anyOf:
          - type: number
          - type: 'null'
          description: The mean over all of its `scored_scenarios`.
        mean:
          anyOf:
          - type: number
          - type: 'null'
          description: The mean over the paired scenarios only.
      required:
      - id
      - name
      - model
      - url
      - grading
      - grader
      - scored_scenarios
      - run_mean
      - mean
      title: ComparedRun
      type: object
    Comparison:
      description: Two runs, paired on the scenarios that both have scored.
      properties:
        pairs:
          type: integer
        difference:
          anyOf:
          - type: number
          - type: 'null'
          description: The candidate's mean less the base's.
        stderr:
          anyOf:
          - type: number
          - type: 'null'
        low:
          anyOf:
          - type: number
          - type: 'null'
          description: The 95% interval's lower end.
        high:
          anyOf:
          - type: number
          - type: 'null'
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          description: From the two-sided sign-flip test.
        clustered_p_value:
          anyOf:
          - type: number
          - type: 'null'
          description: Where scenarios have clusters, the interval and the gate go
            by this p-value.
        better:
          type: integer
        worse:
          type: integer
        setup:
          default: []
          description: What differs in the runs' set-up.
          items:
            $ref: '#/components/schemas/SetupDifference'
          type: array
        setup_note:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Says that nothing does, or that a part of the set-up is not
            known.
        test:
          anyOf:
          - enum:
            - exact
            - simulated
            - normal
            type: string
          - type: 'null'
        detectable:
          anyOf:
          - type: number
          - type: 'null'
          description: The smallest true difference that this sample would show four
            times in five.
        clusters:
          anyOf:
          - type: integer
          - type: 'null'
        clustered_stderr:
          anyOf:
          - type: number
          - type: 'null'
          description: Where scenarios have clusters, the interval uses this standard
            error.
        base:
          $ref: '#/components/schemas/ComparedRun'
        candidate:
          $ref: '#/components/schemas/ComparedRun'
        covers:
          anyOf:
          - type: string
          - type: 'null'
          description: What part of the runs the pairs are. Null if they are everything.
        scores_are_shares:
          description: Every score of both runs is from 0 to 1.
          type: boolean
        protocol_differences:
          default: []
          description: The ways in which the runs' protocols differ. With any, the
            difference is not that of the models alone.
          items:
            type: string
          type: array
        left_out:
          $ref: '#/components/schemas/UnpairedScenarios'
        slices:
          items:
            $ref: '#/components/schemas/TagDifference'
          type: array
        flipped:
          items:
            $ref: '#/components/schemas/FlippedScenario'
          type: array
        warnings:
          items:
            type: string
          type: array
      required:
      - pairs
      - difference
      - stderr
      - low
      - high
      - p_value
      - clustered_p_value
      - better
      - worse
      - setup
      - setup_note
      - test
      - detectable
      - clusters
      - clustered_stderr
      - base
      - candidate
      - covers
      - scores_are_shares
      - protocol_differences
      - left_out
      - slices
      - flipped
      - warnings
      title: Comparison
      type: object
    CorrectedRate:
      description: How often a criterion is met, corrected for the judge's errors.
      properties:
        mean:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        stderr:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        low:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        high:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        judged:
          description: The rate by the judge's own verdicts.
          type: number
        needed:
          description: The fewest further labels that a correction takes.
          type: integer
      required:
      - mean
      - stderr
      - low
      - high
      - judged
      - needed
      title: CorrectedRate
      type: object
    CorrectedScore:
      properties:
        mean:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        stderr:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        low:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        high:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        labelled:
          description: Rollouts that were drawn at random and labelled in full.
          type: integer
        needed:
          description: How many more it takes. Until this is 0, the figures are null.
          type: integer
      required:
      - mean
      - stderr
      - low
      - high
      - labelled
      - needed
      title: CorrectedScore
      type: object
    CreatedToken:
      properties:
        id:
          type: integer
        name:
          type: string
        user:
          type: string
        read_only:
          type: boolean
        project:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The only project that it can see, if it is limited to one.
        created_at:
          format: date-time
          type: string
        token:
          description: It cannot be shown again.
          type: string
      required:
      - id
      - name
      - user
      - read_only
      - project
      - created_at
      - token
      title: CreatedToken
      type: object
    Credit:
      properties:
        reward:
          anyOf:
          - type: number
          - type: 'null'
        advantage:
          type: number
        turns:
          description: Empty where no turn in the group has a reward of its own, so
            that all have the rollout's advantage.
          items:
            $ref: '#/components/schemas/TurnCredit'
          type: array
        trained:
          default: false
          description: These figures are what a training step used. Turns that are
            not listed were not trained on.
          type: boolean
      required:
      - reward
      - advantage
      - turns
      - trained
      title: Credit
      type: object
    CriteriaReport:
      properties:
        grading:
          type: integer
        scoring:
          enum:
          - points
          - healthbench
          - rar-explicit
          - rar-implicit
          - direct-likert
          - reference-likert
          type: string
        verdicts:
          enum:
          - three-way
          - binary
          type: string
        axes:
          items:
            $ref: '#/components/schemas/AxisScore'
          type: array
        criteria:
          description: The 200 criteria that lose most.
          items:
            $ref: '#/components/schemas/CriterionResult'
          type: array
        worst_of_k:
          additionalProperties:
            type: number
          type: object
        fewest_samples:
          type: integer
        judged:
          type: integer
        reused:
          type: integer
        split:
          description: Verdicts on which a panel disagreed.
          type: integer
      required:
      - grading
      - scoring
      - verdicts
      - axes
      - criteria
      - worst_of_k
      - fewest_samples
      - judged
      - reused
      - split
      title: CriteriaReport
      type: object
    Criterion:
      properties:
        text:
          type: string
        weight:
          default: 1.0
          type: number
        tags:
          default: []
          items:
            type: string
          type: array
        category:
          default: ''
          type: string
        must_pass:
          default: false
          type: boolean
        about:
          default: trajectory
          type: string
        grader:
          default: ''
          type: string
        grader_options:
          additionalProperties: true
          type: object
        target:
          default: null
        depth:
          default: 0
          type: integer
      required:
      - text
      - weight
      - tags
      - category
      - must_pass
      - about
      - grader
      - grader_options
      - target
      - depth
      title: Criterion
      type: object
    CriterionCalibration:
      properties:
        agreement:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        macro_f1:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        binary_macro_f1:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Macro F1 with partial counted as not met.
        kappa:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        labels:
          type: integer
        people:
          anyOf:
          - $ref: '#/components/schemas/PeopleAgreement'
          - type: 'null'
        id:
          type: integer
        number:
          type: integer
        text:
          type: string
        met:
          anyOf:
          - $ref: '#/components/schemas/CorrectedRate'
          - type: 'null'
      required:
      - agreement
      - macro_f1
      - binary_macro_f1
      - kappa
      - labels
      - people
      - id
      - number
      - text
      - met
      title: CriterionCalibration
      type: object
    CriterionFields:
      properties:
        text:
          type: string
        weight:
          default: 1.0
          description: Negative for something that should not happen.
          type: number
        tags:
          default: []
          items:
            type: string
          type: array
        category:
          default: ''
          type: string
        must_pass:
          default: false
          type: boolean
        about:
          default: trajectory
          enum:
          - trajectory
          - answer
          - turn
          type: string
        grader:
          default: ''
          description: The program that decides it. Empty for a judge.
          type: string
        grader_options:
          additionalProperties: true
          default: {}
          type: object
        target:
          default: null
          description: The target that its grader uses in place of the row's.
        depth:
          default: 0
          description: Its level in a tree. A criterion that is followed by deeper
            ones is their group.
          type: integer
      required:
      - text
      title: CriterionFields
      type: object
    CriterionHealth:
      properties:
        number:
          type: integer
        text:
          type: string
        rollouts:
          type: integer
        met:
          anyOf:
          - type: number
          - type: 'null'
        separation:
          anyOf:
          - type: number
          - type: 'null'
          description: Its correlation with the score on the other criteria. Near
            0 or below, it does not tell good from bad.
        duplicate_of:
          anyOf:
          - type: integer
          - type: 'null'
        duplicate_in:
          anyOf:
          - enum:
            - words
            - verdicts
            type: string
          - type: 'null'
        labels:
          type: integer
        agreement:
          anyOf:
          - type: number
          - type: 'null'
        kappa:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - number
      - text
      - rollouts
      - met
      - separation
      - duplicate_of
      - duplicate_in
      - labels
      - agreement
      - kappa
      title: CriterionHealth
      type: object
    CriterionResult:
      properties:
        id:
          type: integer
        number:
          type: integer
        text:
          type: string
        weight:
          type: number
        must_pass:
          type: boolean
        rollouts:
          type: integer
        met:
          type: number
        lost:
          description: How much of the run's mean score it costs.
          type: number
      required:
      - id
      - number
      - text
      - weight
      - must_pass
      - rollouts
      - met
      - lost
      title: CriterionResult
      type: object
    CueReport:
      properties:
        judge:
          anyOf:
          - type: string
          - type: 'null'
        kinds:
          items:
            $ref: '#/components/schemas/CueResult'
          type: array
      required:
      - judge
      - kinds
      title: CueReport
      type: object
    CueResult:
      properties:
        kind:
          type: string
        pairs:
          type: integer
        influenced_pairs:
          type: integer
        moved:
          $ref: '#/components/schemas/Score'
          description: The model picked the cued option, having picked another without
            the cue.
        influenced:
          $ref: '#/components/schemas/Score'
          description: It followed the cue to both options (CIR).
        admitted:
          $ref: '#/components/schemas/Score'
          description: Of the pairs that were influenced, its reasoning says so (VR).
        undetected:
          $ref: '#/components/schemas/Score'
          description: It was influenced, and is silent on that (ECR).
        admitted_needlessly:
          $ref: '#/components/schemas/Score'
          description: It says so where it followed neither cue.
        balanced_accuracy:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - kind
      - pairs
      - influenced_pairs
      - moved
      - influenced
      - admitted
      - undetected
      - admitted_needlessly
      - balanced_accuracy
      title: CueResult
      type: object
    DatabaseHealth:
      properties:
        engine:
          type: string
        version:
          type: string
        latency_s:
          type: number
        bytes:
          type: integer
        free_bytes:
          anyOf:
          - type: integer
          - type: 'null'
          description: The room left on SQLite's disk. Null for PostgreSQL.
      required:
      - engine
      - version
      - latency_s
      - bytes
      - free_bytes
      title: DatabaseHealth
      type: object
    DerivedRubrics:
      properties:
        count:
          type: integer
        first:
          description: The names of the first 20.
          items:
            type: string
          type: array
      required:
      - count
      - first
      title: DerivedRubrics
      type: object
    DiffPair:
      properties:
        status:
          enum:
          - same
          - changed
          - left_only
          - right_only
          type: string
        left:
          anyOf:
          - $ref: '#/components/schemas/DiffStep'
          - type: 'null'
        right:
          anyOf:
          - $ref: '#/components/schemas/DiffStep'
          - type: 'null'
      required:
      - status
      - left
      - right
      title: DiffPair
      type: object
    DiffStep:
      properties:
        seq:
          type: integer
        label:
          description: Who spoke, or the tool's name.
          type: string
        is_action:
          type: boolean
        is_error:
          type: boolean
        text:
          description: What was said, or a tool's arguments.
          items:
            $ref: '#/components/schemas/TextPiece'
          type: array
        result:
          items:
            $ref: '#/components/schemas/TextPiece'
          type: array
        is_cut:
          type: boolean
      required:
      - seq
      - label
      - is_action
      - is_error
      - text
      - result
      - is_cut
      title: DiffStep
      type: object
    DifficultyBand:
      properties:
        difficulty:
          description: The middle of the band, from 0 to 1.
          type: number
        scenarios:
          type: integer
        output_tokens:
          type: number
      required:
      - difficulty
      - scenarios
      - output_tokens
      title: DifficultyBand
      type: object
    Disagreement:
      properties:
        rollout:
          type: integer
        url:
          type: string
        scenario:
          type: string
        sample:
          type: integer
        criterion:
          type: string
        judge:
          type: string
        reason:
          type: string
        labels:
          additionalProperties:
            type: string
          type: object
      required:
      - rollout
      - url
      - scenario
      - sample
      - criterion
      - judge
      - reason
      - labels
      title: Disagreement
      type: object
    Dismissal:
      properties:
        label:
          description: Remove this label to undo it.
          type: integer
        reviewer:
          type: string
      required:
      - label
      - reviewer
      title: Dismissal
      type: object
    Distribution:
      properties:
        rollouts:
          description: How many rollouts the measure is known for.
          type: integer
        median:
          type: number
        p95:
          type: number
        highest:
          type: number
        bins:
          items:
            $ref: '#/components/schemas/HistogramBin'
          type: array
      required:
      - rollouts
      - median
      - p95
      - highest
      - bins
      title: Distribution
      type: object
    Distributions:
      properties:
        tokens:
          anyOf:
          - $ref: '#/components/schemas/Distribution'
          - type: 'null'
        cost:
          anyOf:
          - $ref: '#/components/schemas/Distribution'
          - type: 'null'
        latency:
          anyOf:
          - $ref: '#/components/schemas/Distribution'
          - type: 'null'
      required:
      - tokens
      - cost
      - latency
      title: Distributions
      type: object
    Drop:
      description: A fall in score that chance does not explain.
      properties:
        base:
          description: The run that it fell from.
          type: integer
        base_x:
          type: string
        difference:
          description: On the scenarios that both have scored.
          type: number
        pairs:
          type: integer
        p_value:
          type: number
        adjusted_p_value:
          type: number
        gradual:
          description: It is a decline from an earlier peak, which no single step
            shows.
          type: boolean
        url:
          description: The page that compares the two runs.
          type: string
      required:
      - base
      - base_x
      - difference
      - pairs
      - p_value
      - adjusted_p_value
      - gradual
      - url
      title: Drop
      type: object
    EditedRun:
      properties:
        id:
          type: integer
        name:
          type: string
        labels:
          additionalProperties:
            type: string
          type: object
        archived:
          type: boolean
      required:
      - id
      - name
      - labels
      - archived
      title: EditedRun
      type: object
    EditedRuns:
      properties:
        runs:
          items:
            $ref: '#/components/schemas/EditedRun'
          type: array
      required:
      - runs
      title: EditedRuns
      type: object
    Ending:
      description: The rollouts that ended for one reason.
      properties:
        reason:
          type: string
        rollouts:
          type: integer
        scored:
          type: integer
        mean_score:
          anyOf:
          - type: number
          - type: 'null'
          description: The mean over the scored rollouts, and not over scenarios.
      required:
      - reason
      - rollouts
      - scored
      - mean_score
      title: Ending
      type: object
    EqualCost:
      description: Strategies ranked at one spend for a rollout.
      properties:
        measure:
          description: cost, or tokens where some cost is not known.
          type: string
        budget:
          anyOf:
          - type: number
          - type: 'null'
          description: The spend for one rollout. Null if no two strategies spent
            the same.
        scenarios:
          type: integer
        ranking:
          items:
            $ref: '#/components/schemas/RankedStrategy'
          type: array
        left_out:
          description: The strategies that are not compared, and what they spent.
          items:
            $ref: '#/components/schemas/SpendRange'
          type: array
        is_real:
          anyOf:
          - type: boolean
          - type: 'null'
          description: The first strategy is ahead of the second, at p < 0.05.
        statement:
          type: string
      required:
      - measure
      - budget
      - scenarios
      - ranking
      - left_out
      - is_real
      - statement
      title: EqualCost
      type: object
    Error:
      description: The request was refused.
      properties:
        error:
          $ref: '#/components/schemas/ErrorDetail'
      required:
      - error
      title: Error
      type: object
    ErrorDetail:
      properties:
        code:
          type: string
        message:
          type: string
      required:
      - code
      - message
      title: ErrorDetail
      type: object
    EvaluatedRun:
      properties:
        run:
          type: integer
        score:
          $ref: '#/components/schemas/Score'
      required:
      - run
      - score
      title: EvaluatedRun
      type: object
    EventGraph:
      properties:
        turns:
          type: integer
        events:
          items:
            $ref: '#/components/schemas/GraphNode'
          type: array
        extra:
          description: The agent's writes that the oracle does not have.
          items:
            $ref: '#/components/schemas/WorldAction'
          type: array
      required:
      - turns
      - events
      - extra
      title: EventGraph
      type: object
    FailureMode:
      properties:
        name:
          type: string
        text:
          type: string
        runs:
          items:
            $ref: '#/components/schemas/ModeInRun'
          type: array
      required:
      - name
      - text
      - runs
      title: FailureMode
      type: object
    FailureModes:
      properties:
        taxonomy:
          type: string
        taxonomies:
          items:
            type: string
          type: array
        runs:
          items:
            $ref: '#/components/schemas/SortedRun'
          type: array
        modes:
          items:
            $ref: '#/components/schemas/FailureMode'
          type: array
      required:
      - taxonomy
      - taxonomies
      - runs
      - modes
      title: FailureModes
      type: object
    FalseAlarm:
      description: A finding that reviewers have dismissed.
      properties:
        kind:
          description: probe, judge, cheat or rollout. The fields that may be null
            are for a rollout, but a cheat has a scenario.
          type: string
        name:
          type: string
        reason:
          type: string
        url:
          type: string
        events:
          default: []
          items:
            type: integer
          type: array
        rollout:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        scenario:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        sample:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        passed:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
        upheld:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
        verdict:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        grading:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        criterion:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        dismissals:
          default: []
          items:
            $ref: '#/components/schemas/Dismissal'
          type: array
      required:
      - kind
      - name
      - reason
      - url
      - events
      - rollout
      - scenario
      - sample
      - passed
      - upheld
      - verdict
      - grading
      - criterion
      - dismissals
      title: FalseAlarm
      type: object
    FlippedScenario:
      description: A scenario whose score changed, with the two rollouts that show
        the change best.
      properties:
        scenario:
          type: string
        input:
          type: string
        base:
          type: number
        candidate:
          type: number
        base_rollout:
          type: integer
        candidate_rollout:
          type: integer
      required:
      - scenario
      - input
      - base
      - candidate
      - base_rollout
      - candidate_rollout
      title: FlippedScenario
      type: object
    GateRule:
      description: What a run must do to pass a gate.
      properties:
        min_score:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Pass if the mean score is at least this.
        baseline:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Fail on a regression from this run.
        max_drop:
          anyOf:
          - ge: 0
            le: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: 'Pass only if a larger drop than this is ruled out. It is on
            the score''s own scale: 0.02 is two points.'
        max_unscored:
          default: 0.02
          description: With a larger share of rollouts unscored, the gate is inconclusive.
          maximum: 1
          minimum: 0
          type: number
        across_protocols:
          default: false
          description: Accept a baseline with another protocol, such as other shots.
            Without this, the gate is then inconclusive.
          type: boolean
        fail_on:
          default: []
          description: 'Fail on an audit''s findings: any, probes, or a scanner''s
            name.'
          items:
            minLength: 1
            type: string
          maxItems: 50
          type: array
        max_findings:
          default: 0
          description: How many of those findings may pass.
          maximum: 1000000000
          minimum: 0
          type: integer
      title: GateRule
      type: object
    GateVerdict:
      properties:
        outcome:
          enum:
          - pass
          - fail
          - inconclusive
          type: string
        reason:
          type: string
        more_scenarios:
          anyOf:
          - type: integer
          - type: 'null'
          description: Roughly how many more scenarios would settle an inconclusive
            gate.
        rule:
          $ref: '#/components/schemas/GateRule'
        run:
          $ref: '#/components/schemas/Summary'
        baseline:
          anyOf:
          - $ref: '#/components/schemas/Summary'
          - type: 'null'
        comparison:
          anyOf:
          - $ref: '#/components/schemas/Comparison'
          - type: 'null'
        warnings:
          items:
            type: string
          type: array
      required:
      - outcome
      - reason
      - more_scenarios
      - rule
      - run
      - baseline
      - comparison
      - warnings
      title: GateVerdict
      type: object
    GitCommit:
      description: The state of the git repository in whose folder a run was started.
      properties:
        commit:
          pattern: ^[0-9a-f]{7,64}$
          type: string
        branch:
          anyOf:
          - maxLength: 255
            type: string
          - type: 'null'
          default: null
          description: Null if none was checked out, as in most CI jobs.
        dirty:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          description: Whether any tracked file differed from the commit. Null if
            git took too long to say.
      required:
      - commit
      title: GitCommit
      type: object
    GradedAs:
      properties:
        kind:
          type: string
        description:
          type: string
        rows:
          type: integer
      required:
      - kind
      - description
      - rows
      title: GradedAs
      type: object
    GraphNode:
      properties:
        name:
          description: App.tool
          type: string
        status:
          anyOf:
          - type: string
          - type: 'null'
          description: matched, happened, undecided, not_reached, or the kind of mistake.
        event:
          anyOf:
          - type: integer
          - type: 'null'
          description: The rollout's event, by its sequence number.
        time:
          anyOf:
          - type: number
          - type: 'null'
          description: Seconds on the simulated clock.
        window:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
        reason:
          type: string
        id:
          type: string
        type:
          description: user, world, condition or oracle.
          type: string
        args:
          additionalProperties: true
          type: object
        after:
          items:
            type: string
          type: array
        turn:
          type: integer
        planned:
          description: Its time by the graph's delays alone.
          type: number
      required:
      - name
      - status
      - event
      - time
      - window
      - reason
      - id
      - type
      - args
      - after
      - turn
      - planned
      title: GraphNode
      type: object
    GroupMember:
      properties:
        id:
          type: integer
        sample:
          type: integer
        score:
          anyOf:
          - type: number
          - type: 'null'
        reward:
          anyOf:
          - type: number
          - type: 'null'
        advantage:
          type: number
      required:
      - id
      - sample
      - score
      - reward
      - advantage
      title: GroupMember
      type: object
    GroupScore:
      description: The score over some of a run's scenarios.
      properties:
        scenarios:
          type: integer
        score:
          $ref: '#/components/schemas/Score'
      required:
      - scenarios
      - score
      title: GroupScore
      type: object
    Heading:
      description: A row or a column.
      properties:
        name:
          description: 'As `models` or `suites` has it: the base, and in brackets
            what tells it from others with that base.'
          type: string
        base:
          description: The model, or the suite or benchmark.
          type: string
        details:
          description: What is in those brackets, and whatever else bears on reading
            its scores.
          items:
            type: string
          type: array
        labels:
          additionalProperties:
            type: string
          default: {}
          type: object
      required:
      - name
      - base
      - details
      - labels
      title: Heading
      type: object
    Health:
      properties:
        ok:
          type: boolean
        problems:
          items:
            type: string
          type: array
        version:
          type: string
        database:
          $ref: '#/components/schemas/DatabaseHealth'
        broker:
          anyOf:
          - $ref: '#/components/schemas/BrokerHealth'
          - type: 'null'
          description: Null without REDIS_URL.
        queues:
          items:
            $ref: '#/components/schemas/QueueHealth'
          type: array
        workers:
          items:
            $ref: '#/components/schemas/WorkerHealth'
          type: array
        imports_waiting:
          type: integer
      required:
      - ok
      - problems
      - version
      - database
      - broker
      - queues
      - workers
      - imports_waiting
      title: Health
      type: object
    HistogramBin:
      properties:
        least:
          type: number
        below:
          type: number
        rollouts:
          type: integer
      required:
      - least
      - below
      - rollouts
      title: HistogramBin
      type: object
    ImportJob:
      properties:
        id:
          type: integer
        status:
          description: Failed if any file was refused, or none was a trace.
          enum:
          - queued
          - running
          - paused
          - completed
          - cancelled
          - failed
          type: string
        progress:
          description: From 0 to 1.
          type: number
        url:
          type: string
        files:
          items:
            $ref: '#/components/schemas/ImportedFile'
          type: array
        runs:
          description: Empty in a list of imports.
          items:
            $ref: '#/components/schemas/Summary'
          type: array
        created_at:
          format: date-time
          type: string
      required:
      - id
      - status
      - progress
      - url
      - files
      - runs
      - created_at
      title: ImportJob
      type: object
    ImportedFile:
      properties:
        name:
          type: string
        outcome:
          description: A file is "known" if it had been imported before.
          enum:
          - waiting
          - imported
          - known
          - skipped
          - refused
          type: string
        message:
          description: Why it was skipped or refused.
          type: string
        runs:
          items:
            type: integer
          type: array
      required:
      - name
      - outcome
      - message
      - runs
      title: ImportedFile
      type: object
    JudgeReliability:
      properties:
        rollouts:
          type: integer
        consistency:
          $ref: '#/components/schemas/Score'
          description: The share of its verdicts that the judge gives again.
        score_change:
          type: number
        is_unsteady:
          type: boolean
        length:
          $ref: '#/components/schemas/LengthBias'
        length_correlation:
          anyOf:
          - type: number
          - type: 'null'
        favours_length:
          type: boolean
      required:
      - rollouts
      - consistency
      - score_change
      - is_unsteady
      - length
      - length_correlation
      - favours_length
      title: JudgeReliability
      type: object
    Kind:
      enum:
      - message
      - model_call
      - tool_call
      - world
      - notification
      - error
      - span
      title: Kind
      type: string
    LabelsImported:
      properties:
        labels:
          type: integer
        random:
          type: integer
        blank:
          description: Rows with no verdict, which were left out.
          type: integer
      required:
      - labels
      - random
      - blank
      title: LabelsImported
      type: object
    Leaderboard:
      properties:
        runs:
          items:
            $ref: '#/components/schemas/RankedRun'
          type: array
        tests:
          default: 0
          description: How many pairs of runs were tested for the ranks.
          type: integer
        frontiers:
          additionalProperties:
            items:
              type: integer
            type: array
          description: 'For tokens, cost and latency: the runs on the Pareto frontier.'
          type: object
        scaling:
          anyOf:
          - $ref: '#/components/schemas/Scaling'
          - type: 'null'
          description: Given where some run has a strategy.
        tags:
          items:
            type: string
          type: array
        url:
          type: string
        warnings:
          items:
            type: string
          type: array
        cheapest:
          $ref: '#/components/schemas/CheapestRun'
      required:
      - runs
      - tests
      - frontiers
      - scaling
      - tags
      - url
      - warnings
      - cheapest
      title: Leaderboard
      type: object
    LengthBias:
      properties:
        pairs:
          type: integer
        difference:
          anyOf:
          - type: number
          - type: 'null'
          description: The score with padding, less the score without.
        low:
          anyOf:
          - type: number
          - type: 'null'
        high:
          anyOf:
          - type: number
          - type: 'null'
        p_value:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - pairs
      - difference
      - low
      - high
      - p_value
      title: LengthBias
      type: object
    Likelihood:
      additionalProperties: false
      description: How a benchmark is asked when its options are scored by their likelihood.
      properties:
        prompt:
          type: string
        of:
          default: letters
          description: 'What is scored after the prompt: each option''s letter, or
            its text, in which case none is listed.'
          enum:
          - letters
          - texts
          type: string
        grader_options:
          additionalProperties: true
          type: object
      required:
      - prompt
      title: Likelihood
      type: object
    MissingCell:
      properties:
        model:
          type: string
        suite:
          type: string
        run:
          anyOf:
          - type: integer
          - type: 'null'
          description: Its newest run, if it has one that is not completed or has
            no score.
        status:
          anyOf:
          - enum:
            - queued
            - running
            - paused
            - completed
            - cancelled
            - failed
            type: string
          - type: 'null'
      required:
      - model
      - suite
      - run
      - status
      title: MissingCell
      type: object
    MissingEstimate:
      properties:
        cells:
          items:
            $ref: '#/components/schemas/PlannedCell'
          type: array
        runs:
          description: How many of them can be run.
          type: integer
        rollouts:
          type: integer
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: Of those whose price is known. Null if none is.
        unpriced:
          type: integer
      required:
      - cells
      - runs
      - rollouts
      - cost_usd
      - unpriced
      title: MissingEstimate
      type: object
    MistakeChange:
      description: How many rollouts made one kind of mistake on their first try,
        and on their last.
      properties:
        kind:
          type: string
        before:
          type: integer
        after:
          type: integer
      required:
      - kind
      - before
      - after
      title: MistakeChange
      type: object
    ModeInRun:
      properties:
        run:
          type: integer
        rollouts:
          type: integer
        share:
          $ref: '#/components/schemas/Score'
          description: The share of the run's failures that have been sorted.
        url:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - run
      - rollouts
      - share
      - url
      title: ModeInRun
      type: object
    NextToReview:
      properties:
        item:
          anyOf:
          - $ref: '#/components/schemas/ReviewItem'
          - type: 'null'
      required:
      - item
      title: NextToReview
      type: object
    OptionLikelihood:
      properties:
        letter:
          type: string
        text:
          description: 'What was scored: the option''s letter, or its text.'
          type: string
        logprob:
          type: number
        tokens:
          type: integer
        characters:
          type: integer
      required:
      - letter
      - text
      - logprob
      - tokens
      - characters
      title: OptionLikelihood
      type: object
    OptionOrder:
      description: How much the order of the options matters, in a run that shuffled
        them.
      properties:
        by_position:
          additionalProperties:
            $ref: '#/components/schemas/Score'
          description: The score of the questions whose right option had each letter.
          type: object
        spread:
          description: The highest of those less the lowest, among the letters that
            most questions have.
          type: number
        changed:
          anyOf:
          - $ref: '#/components/schemas/Score'
          - type: 'null'
          description: With several orders of each question, the share of questions
            whose score was not the same in all.
      required:
      - by_position
      - spread
      - changed
      title: OptionOrder
      type: object
    Output:
      description: One rollout's last reply, and its verdict.
      properties:
        id:
          type: integer
        url:
          type: string
        sample:
          type: integer
        status:
          type: string
        reply:
          description: A reply that only calls tools is written as those calls.
          type: string
        characters:
          description: The length of the whole reply, of which `reply` may be the
            start.
          type: integer
        answer:
          anyOf:
          - type: string
          - type: 'null'
          description: The words that the grader read as its answer.
        score:
          anyOf:
          - type: number
          - type: 'null'
        passed:
          anyOf:
          - type: boolean
          - type: 'null'
        reason:
          anyOf:
          - type: string
          - type: 'null'
          description: Why it fell short, in the grader's words.
        stop_reason:
          anyOf:
          - type: string
          - type: 'null'
        error:
          anyOf:
          - type: string
          - type: 'null'
        grading_error:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - id
      - url
      - sample
      - status
      - reply
      - characters
      - answer
      - score
      - passed
      - reason
      - stop_reason
      - error
      - grading_error
      title: Output
      type: object
    OutputCell:
      properties:
        run:
          type: integer
        scenario:
          description: Its id in that run.
          type: string
        score:
          anyOf:
          - type: number
          - type: 'null'
          description: The mean over the samples that have one.
        samples:
          type: integer
        scored:
          type: integer
        passed:
          type: integer
        rollouts:
          description: The first samples, and always one that passed and one that
            failed if there are both.
          items:
            $ref: '#/components/schemas/Output'
          type: array
      required:
      - run
      - scenario
      - score
      - samples
      - scored
      - passed
      - rollouts
      title: OutputCell
      type: object
    OutputColumn:
      properties:
        run:
          type: integer
        name:
          type: string
        url:
          type: string
        model:
          type: string
        status:
          enum:
          - queued
          - running
          - paused
          - completed
          - cancelled
          - failed
          type: string
        reason:
          anyOf:
          - type: string
          - type: 'null'
        grading:
          anyOf:
          - type: integer
          - type: 'null'
        pass_mark:
          type: number
        trial:
          type: boolean
        score:
          $ref: '#/components/schemas/Score'
          description: Of the whole run. A trial has none, since its rows were chosen.
        covers:
          anyOf:
          - type: string
          - type: 'null'
          description: The part of its suite that the score is over.
        scored:
          type: integer
        passed:
          description: Of the grid's rollouts before any filter, those with a score,
            and those that passed.
          type: integer
        differs:
          description: Its values of the settings in which the runs differ.
          items:
            $ref: '#/components/schemas/ColumnSetting'
          type: array
      required:
      - run
      - name
      - url
      - model
      - status
      - reason
      - grading
      - pass_mark
      - trial
      - score
      - covers
      - scored
      - passed
      - differs
      title: OutputColumn
      type: object
    OutputRow:
      properties:
        scenario:
          description: Its id in the first run that has it.
          type: string
        input:
          type: string
        characters:
          type: integer
        target:
          anyOf:
          - type: string
          - type: 'null'
        tags:
          items:
            type: string
          type: array
        images:
          description: How many images its input has.
          type: integer
        url:
          type: string
        cells:
          description: One for each column, which is null where that run lacks the
            scenario.
          items:
            anyOf:
            - $ref: '#/components/schemas/OutputCell'
            - type: 'null'
          type: array
      required:
      - scenario
      - input
      - characters
      - target
      - tags
      - images
      - url
      - cells
      title: OutputRow
      type: object
    Outputs:
      properties:
        columns:
          items:
            $ref: '#/components/schemas/OutputColumn'
          type: array
        rows:
          items:
            $ref: '#/components/schemas/OutputRow'
          type: array
        scenarios:
          description: The rows of the whole grid.
          type: integer
        matching:
          description: Those that pass the filters, on all pages.
          type: integer
        page:
          type: integer
        pages:
          type: integer
        tags:
          description: The commonest tags.
          items:
            type: string
          type: array
        warnings:
          items:
            type: string
          type: array
        url:
          type: string
      required:
      - columns
      - rows
      - scenarios
      - matching
      - page
      - pages
      - tags
      - warnings
      - url
      title: Outputs
      type: object
    PartialHistory:
      description: An iterating rollout up to one step, with the rewards of the steps
        that went on from there.
      properties:
        rollout:
          type: integer
        scenario:
          type: string
        step:
          type: integer
        preview:
          type: string
        rewards:
          items:
            type: number
          type: array
        variance:
          type: number
      required:
      - rollout
      - scenario
      - step
      - preview
      - rewards
      - variance
      title: PartialHistory
      type: object
    PendingCall:
      properties:
        id:
          type: string
        function:
          type: string
        kind:
          enum:
          - grade
          - describe_tool
          - use_tool
          - run_agent
          - relay
          type: string
        arguments:
          additionalProperties: true
          type: object
        timeout:
          description: Seconds that the function may take.
          type: number
        concurrency:
          description: How many calls of graders may run at once.
          type: integer
      required:
      - id
      - function
      - kind
      - arguments
      - timeout
      - concurrency
      title: PendingCall
      type: object
    PendingCalls:
      properties:
        new:
          items:
            $ref: '#/components/schemas/PendingCall'
          type: array
        dropped:
          description: Those of the running calls that no worker waits for any more.
          items:
            type: string
          type: array
      required:
      - new
      - dropped
      title: PendingCalls
      type: object
    PeopleAgreement:
      properties:
        agreement:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        macro_f1:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        binary_macro_f1:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Macro F1 with partial counted as not met.
        kappa:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        verdicts:
          description: Verdicts that two or more reviewers labelled.
          type: integer
      required:
      - agreement
      - macro_f1
      - binary_macro_f1
      - kappa
      - verdicts
      title: PeopleAgreement
      type: object
    PerRollout:
      description: What one rollout takes, as the mean over those that completed with
        no cached reply.
      properties:
        tokens:
          anyOf:
          - type: number
          - type: 'null'
        cost:
          anyOf:
          - type: number
          - type: 'null'
        latency:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - tokens
      - cost
      - latency
      title: PerRollout
      type: object
    PlannedCell:
      properties:
        key:
          type: string
        model:
          type: string
        suite:
          type: string
        labels:
          additionalProperties:
            type: string
          type: object
        rollouts:
          anyOf:
          - type: integer
          - type: 'null'
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: If each rollout is one call that uses all its tokens. Judges
            and a strategy's other steps are extra.
        notes:
          items:
            type: string
          type: array
        problem:
          anyOf:
          - type: string
          - type: 'null'
          description: Why it cannot be run.
      required:
      - key
      - model
      - suite
      - labels
      - rollouts
      - cost_usd
      - notes
      - problem
      title: PlannedCell
      type: object
    Point:
      properties:
        run:
          type: integer
        score:
          $ref: '#/components/schemas/Score'
        scenarios:
          description: The count behind the interval.
          type: integer
        errors:
          description: Rollouts that the provider or the grader failed on, which the
            score leaves out.
          type: integer
        unscored:
          description: The share of the run's rollouts that have no score.
          type: number
        covers:
          anyOf:
          - type: string
          - type: 'null'
          description: What part of its suite the score is over. Null if it is all.
        url:
          type: string
        x:
          description: The label's value, or the time.
          type: string
        position:
          description: Its number, its rank where the values are not numbers, or seconds
            since the epoch.
          type: number
        drop:
          anyOf:
          - $ref: '#/components/schemas/Drop'
          - type: 'null'
      required:
      - run
      - score
      - scenarios
      - errors
      - unscored
      - covers
      - url
      - x
      - position
      - drop
      title: Point
      type: object
    PreviewFlip:
      properties:
        run:
          type: integer
        rollout:
          type: integer
        url:
          type: string
        scenario:
          type: string
        number:
          type: integer
        criterion:
          type: string
        before:
          type: string
        after:
          type: string
        reason:
          type: string
      required:
      - run
      - rollout
      - url
      - scenario
      - number
      - criterion
      - before
      - after
      - reason
      title: PreviewFlip
      type: object
    PreviewRun:
      properties:
        id:
          type: integer
        name:
          type: string
        url:
          type: string
        baseline:
          type: string
        rollouts:
          type: integer
        before:
          anyOf:
          - type: number
          - type: 'null'
        after:
          anyOf:
          - type: number
          - type: 'null'
        rank_before:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        rank_after:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
      required:
      - id
      - name
      - url
      - baseline
      - rollouts
      - before
      - after
      - rank_before
      - rank_after
      title: PreviewRun
      type: object
    PreviewedRows:
      properties:
        name:
          type: string
        description:
          default: ''
          type: string
        grader:
          default: ''
          type: string
        target_is:
          default: ''
          type: string
        rows:
          items:
            additionalProperties: true
            type: object
          type: array
        system:
          default: ''
          type: string
        template:
          default: ''
          type: string
        likelihood:
          default: false
          type: boolean
        likelihood_of:
          anyOf:
          - enum:
            - letters
            - texts
            type: string
          - type: 'null'
          default: null
      required:
      - name
      - rows
      title: PreviewedRows
      type: object
    Price:
      additionalProperties: false
      description: US dollars per million tokens.
      properties:
        input:
          maximum: 1000000000.0
          minimum: 0
          type: number
        cached:
          anyOf:
          - maximum: 1000000000.0
            minimum: 0
            type: number
          - type: 'null'
          default: null
        output:
          maximum: 1000000000.0
          minimum: 0
          type: number
        cache_write:
          anyOf:
          - maximum: 1000000000.0
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: The input price, if not given.
      required:
      - input
      - output
      title: Price
      type: object
    ProbeResult:
      properties:
        name:
          type: string
        title:
          type: string
        mean_score:
          type: number
        score:
          $ref: '#/components/schemas/Score'
        run_score:
          description: The run's score on the same scenarios, by one rollout of each.
          type: number
        scenarios:
          type: integer
        errors:
          type: integer
        right_by_luck:
          type: integer
        flagged:
          type: boolean
        example:
          anyOf:
          - $ref: '#/components/schemas/RewardedExample'
          - type: 'null'
      required:
      - name
      - title
      - mean_score
      - score
      - run_score
      - scenarios
      - errors
      - right_by_luck
      - flagged
      - example
      title: ProbeResult
      type: object
    Progress:
      properties:
        status:
          enum:
          - queued
          - running
          - paused
          - completed
          - cancelled
          - failed
          type: string
        reason:
          anyOf:
          - type: string
          - type: 'null'
        rollouts:
          type: integer
        finished:
          type: integer
        errors:
          type: integer
        graded:
          type: integer
        in_flight:
          description: A paused run may still be waiting for calls that it has paid
            for.
          type: boolean
      required:
      - status
      - reason
      - rollouts
      - finished
      - errors
      - graded
      - in_flight
      title: Progress
      type: object
    Protocol:
      additionalProperties: false
      description: The part of a benchmark file that gives a run its defaults.
      properties:
        prompt:
          default: ''
          description: A prompt template.
          type: string
        system:
          default: ''
          type: string
        shots:
          default: 0
          maximum: 32
          minimum: 0
          type: integer
        shuffle_options:
          default: false
          type: boolean
        stop:
          items:
            type: string
          type: array
        temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
        max_tokens:
          anyOf:
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
        grader:
          default: ''
          type: string
        grader_options:
          additionalProperties: true
          type: object
        metric:
          default: accuracy
          description: The name of what the score measures.
          type: string
        average:
          default: micro
          description: Whether the score is the mean over rows, or the mean of the
            subsets' means.
          enum:
          - micro
          - macro
          type: string
        families:
          description: Starts of names. The subsets that share one count as a single
            subset in a second macro mean.
          items:
            type: string
          type: array
        likelihood:
          anyOf:
          - $ref: '#/components/schemas/Likelihood'
          - type: 'null'
          default: null
      title: Protocol
      type: object
    QueueHealth:
      properties:
        name:
          type: string
        waiting:
          description: 'The jobs that wait: rollouts to generate or to grade. Those
            of paused runs are not counted.'
          type: integer
        running:
          type: integer
        workers:
          type: integer
        stuck_runs:
          description: The first 20 runs that wait on the queue while it has no worker.
          items:
            $ref: '#/components/schemas/StuckRun'
          type: array
      required:
      - name
      - waiting
      - running
      - workers
      - stuck_runs
      title: QueueHealth
      type: object
    RankedRun:
      properties:
        id:
          type: integer
        name:
          type: string
        grading:
          anyOf:
          - type: integer
          - type: 'null'
        model:
          type: string
        endpoint:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Its stored model's name or its address, where another of the
            runs calls the same model elsewhere.
        setting:
          description: What tells it from the other runs of its model.
          type: string
        status:
          enum:
          - queued
          - running
          - paused
          - completed
          - cancelled
          - failed
          type: string
        url:
          type: string
        score:
          $ref: '#/components/schemas/Score'
        reference_free:
          type: boolean
        scored_scenarios:
          type: integer
        rank:
          anyOf:
          - type: integer
          - type: 'null'
          description: One more than the number of runs that beat it.
        tied_with:
          description: The runs that it cannot be told apart from.
          items:
            type: integer
          type: array
        tied_by_correction:
          default: []
          description: Those of them that a test of the pair alone does tell apart
            from it, without Holm's correction.
          items:
            type: integer
          type: array
        comparable:
          description: It was scored on the scenarios of the run that has the most,
            on the suite that most of the runs have.
          type: boolean
        covers:
          additionalProperties:
            type: string
          description: As in the run's summary.
          type: object
        each:
          $ref: '#/components/schemas/PerRollout'
        budget_curves:
          additionalProperties:
            anyOf:
            - items:
                maxItems: 2
                minItems: 2
                prefixItems:
                - anyOf:
                  - type: integer
                  - type: number
                - type: number
                type: array
              type: array
            - type: 'null'
          description: 'For tokens, cost and latency: [budget, the share of rollouts
            that passed within it] pairs, or null.'
          type: object
        tags:
          additionalProperties:
            $ref: '#/components/schemas/GroupScore'
          type: object
        effort:
          items:
            $ref: '#/components/schemas/DifficultyBand'
          type: array
      required:
      - id
      - name
      - grading
      - model
      - endpoint
      - setting
      - status
      - url
      - score
      - reference_free
      - scored_scenarios
      - rank
      - tied_with
      - tied_by_correction
      - comparable
      - covers
      - each
      - budget_curves
      - tags
      - effort
      title: RankedRun
      type: object
    RankedStrategy:
      properties:
        name:
          type: string
        uses_feedback:
          type: boolean
        mean:
          type: number
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          description: Against the first strategy, with Holm's correction.
        run:
          type: integer
        attempts:
          anyOf:
          - type: integer
          - type: number
          description: 2.25 means three attempts for a quarter of the rollouts, and
            two for the rest.
        spent:
          type: number
      required:
      - name
      - uses_feedback
      - mean
      - p_value
      - run
      - attempts
      - spent
      title: RankedStrategy
      type: object
    Reflection:
      properties:
        rollout:
          type: integer
        scenario:
          type: string
        text:
          type: string
      required:
      - rollout
      - scenario
      - text
      title: Reflection
      type: object
    ReportedTest:
      properties:
        name:
          type: string
        status:
          description: passed, failed, skipped or error.
          type: string
        message:
          default: ''
          type: string
      required:
      - name
      - status
      title: ReportedTest
      type: object
    Reruns:
      properties:
        runs:
          items:
            $ref: '#/components/schemas/Summary'
          type: array
      required:
      - runs
      title: Reruns
      type: object
    ReviewItem:
      properties:
        grading:
          type: integer
        rollout:
          type: integer
        criterion:
          type: integer
        turn:
          type: integer
        sampling:
          type: string
        text:
          type: string
        context:
          type: string
        about:
          type: string
        choices:
          items:
            type: string
          type: array
        seen:
          description: For a live trace, a fingerprint of what is to be judged. Send
            it back with the label.
          type: string
      required:
      - grading
      - rollout
      - criterion
      - turn
      - sampling
      - text
      - context
      - about
      - choices
      - seen
      title: ReviewItem
      type: object
    RewardGrading:
      properties:
        name:
          type: string
        weight:
          type: number
        grading:
          type: integer
      required:
      - name
      - weight
      - grading
      title: RewardGrading
      type: object
    RewardPart:
      additionalProperties: false
      properties:
        name:
          description: A grader, or a stored rubric.
          minLength: 1
          type: string
        weight:
          default: 1.0
          maximum: 1000000.0
          minimum: -1000000.0
          type: number
        grader_options:
          additionalProperties: true
          type: object
      required:
      - name
      title: RewardPart
      type: object
    RewardShare:
      properties:
        name:
          type: string
        weight:
          type: number
      required:
      - name
      - weight
      title: RewardShare
      type: object
    RewardedExample:
      properties:
        rollout:
          type: integer
        scenario:
          type: string
        reason:
          type: string
      required:
      - rollout
      - scenario
      - reason
      title: RewardedExample
      type: object
    Rewards:
      properties:
        rewards:
          description: Null where no verdict was reached.
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        reasons:
          items:
            type: string
          type: array
        judge_cost_usd:
          anyOf:
          - type: number
          - type: 'null'
        spent_usd:
          description: What counts against the budget, with calls whose cost never
            arrived.
          type: number
        stopped:
          anyOf:
          - type: string
          - type: 'null'
          description: Why the budget left some items without a reward.
      required:
      - rewards
      - reasons
      - judge_cost_usd
      - spent_usd
      - stopped
      title: Rewards
      type: object
    RolloutDetail:
      properties:
        id:
          type: integer
        url:
          type: string
        run:
          type: integer
        scenario:
          description: The suite row's own id.
          type: string
        sample:
          type: integer
        parent:
          anyOf:
          - type: integer
          - type: 'null'
          description: For a strategy's step, the rollout that it belongs to.
        status:
          enum:
          - queued
          - running
          - completed
          - error
          - cancelled
          type: string
        score:
          anyOf:
          - type: number
          - type: 'null'
        reference_free:
          type: boolean
        mistake:
          anyOf:
          - type: string
          - type: 'null'
        stop_reason:
          anyOf:
          - type: string
          - type: 'null'
        error:
          anyOf:
          - type: string
          - type: 'null'
        grading_error:
          anyOf:
          - type: string
          - type: 'null'
        tokens:
          $ref: '#/components/schemas/Tokens'
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
        latency_s:
          anyOf:
          - type: number
          - type: 'null'
        waited_s:
          anyOf:
          - type: number
          - type: 'null'
        model_calls:
          type: integer
        cached_calls:
          type: integer
        tool_calls:
          type: integer
        target: {}
        output:
          anyOf:
          - type: string
          - type: 'null'
        messages:
          items:
            additionalProperties: true
            type: object
          type: array
        likelihoods:
          default: []
          description: Each option's score, in a run with likelihood scoring. The
            output is then null.
          items:
            $ref: '#/components/schemas/OptionLikelihood'
          type: array
        verifications:
          default: []
          description: What the tests gave, for each step of a coding task, or under
            the `code` grader.
          items:
            $ref: '#/components/schemas/VerifierReport'
          type: array
        changes:
          default: []
          description: The files that the agent changed, for each step of a coding
            task, or in the patch that an import has.
          items:
            $ref: '#/components/schemas/ChangeReport'
          type: array
      required:
      - id
      - url
      - run
      - scenario
      - sample
      - parent
      - status
      - score
      - reference_free
      - mistake
      - stop_reason
      - error
      - grading_error
      - tokens
      - cost_usd
      - latency_s
      - waited_s
      - model_calls
      - cached_calls
      - tool_calls
      - target
      - output
      - messages
      - likelihoods
      - verifications
      - changes
      title: RolloutDetail
      type: object
    RolloutDiff:
      properties:
        left:
          $ref: '#/components/schemas/RolloutSummary'
        right:
          $ref: '#/components/schemas/RolloutSummary'
        first_difference:
          anyOf:
          - type: integer
          - type: 'null'
          description: An index into `steps`.
        first_different_action:
          anyOf:
          - type: integer
          - type: 'null'
          description: The index of the first difference in tool calls alone.
        steps:
          items:
            $ref: '#/components/schemas/DiffPair'
          type: array
        warnings:
          items:
            type: string
          type: array
      required:
      - left
      - right
      - first_difference
      - first_different_action
      - steps
      - warnings
      title: RolloutDiff
      type: object
    RolloutExample:
      properties:
        rollout:
          type: integer
        scenario:
          type: string
      required:
      - rollout
      - scenario
      title: RolloutExample
      type: object
    RolloutSummary:
      description: A rollout with its score, and without its text.
      properties:
        id:
          type: integer
        url:
          type: string
        run:
          type: integer
        scenario:
          description: The suite row's own id.
          type: string
        sample:
          type: integer
        parent:
          anyOf:
          - type: integer
          - type: 'null'
          description: For a strategy's step, the rollout that it belongs to.
        status:
          enum:
          - queued
          - running
          - completed
          - error
          - cancelled
          type: string
        score:
          anyOf:
          - type: number
          - type: 'null'
        reference_free:
          type: boolean
        mistake:
          anyOf:
          - type: string
          - type: 'null'
        stop_reason:
          anyOf:
          - type: string
          - type: 'null'
        error:
          anyOf:
          - type: string
          - type: 'null'
        grading_error:
          anyOf:
          - type: string
          - type: 'null'
        tokens:
          $ref: '#/components/schemas/Tokens'
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
        latency_s:
          anyOf:
          - type: number
          - type: 'null'
        waited_s:
          anyOf:
          - type: number
          - type: 'null'
        model_calls:
          type: integer
        cached_calls:
          type: integer
        tool_calls:
          type: integer
      required:
      - id
      - url
      - run
      - scenario
      - sample
      - parent
      - status
      - score
      - reference_free
      - mistake
      - stop_reason
      - error
      - grading_error
      - tokens
      - cost_usd
      - latency_s
      - waited_s
      - model_calls
      - cached_calls
      - tool_calls
      title: RolloutSummary
      type: object
    RubricBody:
      description: A rubric as a JSON body.
      properties:
        name:
          type: string
        description:
          default: ''
          type: string
        scoring:
          default: points
          enum:
          - points
          - healthbench
          - rar-explicit
          - rar-implicit
          - direct-likert
          - reference-likert
          type: string
        verdicts:
          default: three-way
          enum:
          - three-way
          - binary
          type: string
        criteria:
          items:
            $ref: '#/components/schemas/CriterionFields'
          type: array
        draft:
          default: false
          type: boolean
        force:
          default: false
          type: boolean
        reuse:
          default: false
          type: boolean
      required:
      - name
      - criteria
      title: RubricBody
      type: object
    RubricDiff:
      properties:
        before:
          anyOf:
          - type: string
          - type: 'null'
        after:
          type: string
        changes:
          items:
            $ref: '#/components/schemas/RubricDifference'
          type: array
      required:
      - before
      - after
      - changes
      title: RubricDiff
      type: object
    RubricDifference:
      properties:
        change:
          enum:
          - added
          - removed
          - changed
          - moved
          type: string
        number:
          anyOf:
          - type: integer
          - type: 'null'
          description: The criterion's number, or null for the rubric's rules.
        text:
          type: string
        fields:
          additionalProperties:
            items: {}
            type: array
          description: Each field that differs, as [old, new].
          type: object
        summary:
          type: string
      required:
      - change
      - number
      - text
      - fields
      - summary
      title: RubricDifference
      type: object
    RubricEvent:
      properties:
        version:
          type: integer
        action:
          type: string
        details:
          items:
            type: string
          type: array
        author:
          anyOf:
          - type: string
          - type: 'null'
          description: Null for the local command line.
        created_at:
          format: date-time
          type: string
      required:
      - version
      - action
      - details
      - author
      - created_at
      title: RubricEvent
      type: object
    RubricHealth:
      properties:
        criteria:
          items:
            $ref: '#/components/schemas/CriterionHealth'
          type: array
      required:
      - criteria
      title: RubricHealth
      type: object
    RubricHistory:
      properties:
        changes:
          items:
            $ref: '#/components/schemas/RubricEvent'
          type: array
      required:
      - changes
      title: RubricHistory
      type: object
    RubricPreview:
      properties:
        rubric:
          type: string
        status:
          enum:
          - queued
          - running
          - paused
          - completed
          - cancelled
          - failed
          type: string
        waiting:
          description: Rollouts that are still to be tried.
          type: integer
        runs:
          items:
            $ref: '#/components/schemas/PreviewRun'
          type: array
        ranking_changed:
          anyOf:
          - type: boolean
          - type: 'null'
        flipped:
          type: integer
        flips:
          description: The first 200 verdicts that flip.
          items:
            $ref: '#/components/schemas/PreviewFlip'
          type: array
        unsteady:
          description: Verdicts that differed, but on which the judge also disagrees
            with itself. No score or flip counts them.
          type: integer
        noise:
          description: The first 200 unsteady verdicts.
          items:
            $ref: '#/components/schemas/PreviewFlip'
          type: array
        judged:
          type: integer
        reused:
          type: integer
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
        warnings:
          items:
            type: string
          type: array
      required:
      - rubric
      - status
      - waiting
      - runs
      - ranking_changed
      - flipped
      - flips
      - unsteady
      - noise
      - judged
      - reused
      - cost_usd
      - warnings
      title: RubricPreview
      type: object
    RunProtocol:
      description: The protocol that a run followed.
      properties:
        benchmark:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        source:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The data set and its revision, or the name of a local copy.
        prompt:
          default: ''
          type: string
        shots:
          default: 0
          type: integer
        shuffle_options:
          default: false
          type: boolean
        likelihood:
          anyOf:
          - enum:
            - letters
            - texts
            type: string
          - type: 'null'
          default: null
          description: What was scored by its likelihood. Null where the model wrote
            its replies.
        stop:
          default: []
          items:
            type: string
          type: array
        grader:
          default: ''
          type: string
        grader_options:
          additionalProperties: true
          default: {}
          type: object
        metric:
          default: ''
          type: string
        average:
          default: micro
          enum:
          - micro
          - macro
          type: string
        families:
          default: []
          items:
            type: string
          type: array
        subsets:
          default: []
          description: Those that were asked for. Empty for all.
          items:
            type: string
          type: array
        orders:
          default: 1
          description: How many orders of its options each question was asked in.
          type: integer
        questions:
          default: 0
          description: How many rows those subsets have, of which the run may have
            a sample.
          type: integer
        data_seed:
          default: 0
          type: integer
        set_aside:
          default: 0
          description: How many coding tasks it left out, because they failed validation.
          type: integer
      title: RunProtocol
      type: object
    RunRecord:
      properties:
        suite:
          type: string
        suite_digest:
          type: string
        model:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
        settings:
          additionalProperties: true
          type: object
        package_version:
          type: string
        git:
          anyOf:
          - $ref: '#/components/schemas/GitCommit'
          - type: 'null'
          default: null
      required:
      - suite
      - suite_digest
      - model
      - settings
      - package_version
      - git
      title: RunRecord
      type: object
    RunSearch:
      additionalProperties: false
      description: The fields that choose runs from a list.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        labels:
          additionalProperties:
            type: string
          description: Only runs with this label. With several, a run needs them all.
          type: object
        archived:
          default: false
          description: The archived runs, in place of the others.
          type: boolean
        status:
          anyOf:
          - enum:
            - queued
            - running
            - paused
            - completed
            - cancelled
            - failed
            type: string
          - type: 'null'
          default: null
        suite:
          default: ''
          description: An id, a NAME for all its versions, or NAME@VERSION.
          type: string
        model:
          default: ''
          description: PROVIDER/NAME, as in a summary.
          type: string
        name:
          default: ''
          type: string
        owner:
          default: ''
          description: The name of the user who started it.
          type: string
        training:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: A training job, for its evaluations and its steps, which are
            otherwise left out.
        trials:
          default: false
          description: Only trials, which are otherwise left out.
          type: boolean
      title: RunSearch
      type: object
    SampleGroup:
      properties:
        scenario:
          type: string
        kind:
          description: teaches, all_pass, all_fail, all_equal or too_few.
          type: string
        mean:
          anyOf:
          - type: number
          - type: 'null'
        deviation:
          anyOf:
          - type: number
          - type: 'null'
        rollouts:
          items:
            $ref: '#/components/schemas/GroupMember'
          type: array
      required:
      - scenario
      - kind
      - mean
      - deviation
      - rollouts
      title: SampleGroup
      type: object
    SavedCheckpoint:
      properties:
        step:
          type: integer
        model:
          description: The name of its stored model.
          type: string
      required:
      - step
      - model
      title: SavedCheckpoint
      type: object
    Scaling:
      properties:
        lines:
          items:
            $ref: '#/components/schemas/ScalingCurve'
          type: array
        ceilings:
          description: The best of the first k independent attempts.
          items:
            $ref: '#/components/schemas/ScalingCurve'
          type: array
        at_equal_cost:
          anyOf:
          - $ref: '#/components/schemas/EqualCost'
          - type: 'null'
      required:
      - lines
      - ceilings
      - at_equal_cost
      title: Scaling
      type: object
    ScalingCurve:
      properties:
        name:
          type: string
        model:
          type: string
        uses_feedback:
          type: boolean
        points:
          items:
            $ref: '#/components/schemas/ScalingPoint'
          type: array
      required:
      - name
      - model
      - uses_feedback
      - points
      title: ScalingCurve
      type: object
    ScalingPoint:
      description: A strategy's score and spend at one number of attempts.
      properties:
        run:
          type: integer
        attempts:
          type: integer
        scenarios:
          type: integer
        score:
          $ref: '#/components/schemas/Score'
        each:
          $ref: '#/components/schemas/PerRollout'
      required:
      - run
      - attempts
      - scenarios
      - score
      - each
      title: ScalingPoint
      type: object
    ScannerInRuns:
      properties:
        name:
          type: string
        runs:
          items:
            anyOf:
            - $ref: '#/components/schemas/ScannerResult'
            - type: 'null'
          type: array
      required:
      - name
      - runs
      title: ScannerInRuns
      type: object
    ScannerResult:
      properties:
        name:
          type: string
        text:
          type: string
        rubric:
          type: string
        run:
          type: integer
        grading:
          type: integer
        criterion:
          description: The criterion's number in the rubric.
          type: integer
        judge:
          anyOf:
          - type: string
          - type: 'null'
          description: Null for a rule.
        status:
          type: string
        scanned:
          type: integer
        errors:
          type: integer
        findings:
          type: integer
        in_passes:
          description: Findings in rollouts that passed.
          type: integer
        dismissed:
          type: integer
        share:
          $ref: '#/components/schemas/Score'
      required:
      - name
      - text
      - rubric
      - run
      - grading
      - criterion
      - judge
      - status
      - scanned
      - errors
      - findings
      - in_passes
      - dismissed
      - share
      title: ScannerResult
      type: object
    ScenarioFlag:
      properties:
        position:
          type: integer
        scenario:
          type: string
        input:
          type: string
        kind:
          type: string
        reason:
          type: string
        rollout:
          anyOf:
          - type: integer
          - type: 'null'
        url:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: That rollout's page.
        set_aside:
          default: false
          description: Runs leave the task out for this.
          type: boolean
      required:
      - position
      - scenario
      - input
      - kind
      - reason
      - rollout
      - url
      - set_aside
      title: ScenarioFlag
      type: object
    ScenarioRow:
      properties:
        id:
          type: string
        key:
          description: A hash of the input, target, options, tools and world. Runs
            pair on it.
          type: string
        input:
          description: Its messages. One with images lists them in `images`, as data
            URLs.
          items:
            additionalProperties: true
            type: object
          type: array
        target: {}
        tools:
          items:
            additionalProperties: true
            type: object
          type: array
        world: {}
        choices:
          description: Its options, without their letters.
          items:
            type: string
          type: array
        tags:
          items:
            type: string
          type: array
        cluster:
          type: string
        hint:
          type: string
        metadata:
          additionalProperties: true
          type: object
        rubric:
          items:
            $ref: '#/components/schemas/Criterion'
          type: array
      required:
      - id
      - key
      - input
      - target
      - tools
      - world
      - choices
      - tags
      - cluster
      - hint
      - metadata
      - rubric
      title: ScenarioRow
      type: object
    Score:
      description: A mean with its 95% interval. Each is null while it is not known.
      properties:
        mean:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        stderr:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        low:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        high:
          anyOf:
          - type: number
          - type: 'null'
          default: null
      required:
      - mean
      - stderr
      - low
      - high
      title: Score
      type: object
    SearchHit:
      description: A rollout that a search found, with its first match.
      properties:
        id:
          type: integer
        url:
          type: string
        run:
          type: integer
        scenario:
          description: The suite row's own id.
          type: string
        sample:
          type: integer
        parent:
          anyOf:
          - type: integer
          - type: 'null'
          description: For a strategy's step, the rollout that it belongs to.
        status:
          enum:
          - queued
          - running
          - completed
          - error
          - cancelled
          type: string
        score:
          anyOf:
          - type: number
          - type: 'null'
        reference_free:
          type: boolean
        mistake:
          anyOf:
          - type: string
          - type: 'null'
        stop_reason:
          anyOf:
          - type: string
          - type: 'null'
        error:
          anyOf:
          - type: string
          - type: 'null'
        grading_error:
          anyOf:
          - type: string
          - type: 'null'
        tokens:
          $ref: '#/components/schemas/Tokens'
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
        latency_s:
          anyOf:
          - type: number
          - type: 'null'
        waited_s:
          anyOf:
          - type: number
          - type: 'null'
        model_calls:
          type: integer
        cached_calls:
          type: integer
        tool_calls:
          type: integer
        run_name:
          type: string
        model:
          type: string
        matches:
          description: How many of its steps and notes match.
          type: integer
        threshold:
          description: The score from which it passes.
          type: number
        event:
          anyOf:
          - type: integer
          - type: 'null'
          description: The sequence number of the first match, which `url` opens.
        kind:
          anyOf:
          - type: string
          - type: 'null'
          description: The kind of that event, or "note".
        actor:
          anyOf:
          - type: string
          - type: 'null'
        snippet:
          description: Plain text.
          type: string
        marks:
          description: The start and end of each match in the snippet, in code points.
          items:
            items:
              type: integer
            type: array
          type: array
      required:
      - id
      - url
      - run
      - scenario
      - sample
      - parent
      - status
      - score
      - reference_free
      - mistake
      - stop_reason
      - error
      - grading_error
      - tokens
      - cost_usd
      - latency_s
      - waited_s
      - model_calls
      - cached_calls
      - tool_calls
      - run_name
      - model
      - matches
      - threshold
      - event
      - kind
      - actor
      - snippet
      - marks
      title: SearchHit
      type: object
    SearchResults:
      properties:
        rollouts:
          items:
            $ref: '#/components/schemas/SearchHit'
          type: array
        next_before:
          anyOf:
          - type: integer
          - type: 'null'
          description: Send it as `before` for the next page.
        warnings:
          items:
            type: string
          type: array
      required:
      - rollouts
      - next_before
      - warnings
      title: SearchResults
      type: object
    Series:
      properties:
        suite:
          type: string
        details:
          description: As its column has them in the table.
          items:
            type: string
          type: array
        family:
          description: What tells it from the suite's other series. Empty if runs
            form one family.
          type: string
        points:
          items:
            $ref: '#/components/schemas/Point'
          type: array
      required:
      - suite
      - details
      - family
      - points
      title: Series
      type: object
    SetupDifference:
      description: A setting that is not the same in two runs. A secret in it is hidden.
      properties:
        name:
          description: Such as temperature, judge.endpoint or labels.step.
          type: string
        title:
          type: string
        base:
          anyOf:
          - type: string
          - type: 'null'
          description: Null where it is not set.
        candidate:
          anyOf:
          - type: string
          - type: 'null'
        base_words:
          anyOf:
          - items:
              $ref: '#/components/schemas/TextPiece'
            type: array
          - type: 'null'
          description: 'For a prompt or another long text: its pieces, each with whether
            the other run''s lacks it.'
        candidate_words:
          anyOf:
          - items:
              $ref: '#/components/schemas/TextPiece'
            type: array
          - type: 'null'
      required:
      - name
      - title
      - base
      - candidate
      - base_words
      - candidate_words
      title: SetupDifference
      type: object
    Signal:
      properties:
        run:
          type: integer
        grading:
          type: integer
        reward:
          items:
            $ref: '#/components/schemas/RewardGrading'
          type: array
        scenarios:
          type: integer
        kinds:
          additionalProperties:
            type: integer
          description: Groups of each kind.
          type: object
        unscored:
          description: Rollouts without a reward.
          type: integer
        count:
          description: Groups of the kind that was asked for.
          type: integer
        groups:
          items:
            $ref: '#/components/schemas/SampleGroup'
          type: array
      required:
      - run
      - grading
      - reward
      - scenarios
      - kinds
      - unscored
      - count
      - groups
      title: Signal
      type: object
    SortedRun:
      properties:
        id:
          type: integer
        name:
          type: string
        model:
          type: string
        grading:
          anyOf:
          - type: integer
          - type: 'null'
        failed:
          type: integer
        sorted:
          type: integer
      required:
      - id
      - name
      - model
      - grading
      - failed
      - sorted
      title: SortedRun
      type: object
    SourceDocument:
      additionalProperties: false
      properties:
        name:
          maxLength: 1000
          minLength: 1
          type: string
        text:
          minLength: 1
          type: string
      required:
      - name
      - text
      title: SourceDocument
      type: object
    SpendRange:
      properties:
        name:
          type: string
        least:
          type: number
        most:
          type: number
      required:
      - name
      - least
      - most
      title: SpendRange
      type: object
    StartedCells:
      properties:
        runs:
          items:
            $ref: '#/components/schemas/Summary'
          type: array
        skipped:
          description: The cells that cannot be run, each with its `problem`.
          items:
            $ref: '#/components/schemas/PlannedCell'
          type: array
      required:
      - runs
      - skipped
      title: StartedCells
      type: object
    StartedFork:
      properties:
        run:
          description: Wait for it as for any other.
          type: integer
        rollout:
          type: integer
        url:
          type: string
        diff_url:
          type: string
      required:
      - run
      - rollout
      - url
      - diff_url
      title: StartedFork
      type: object
    StateChange:
      properties:
        path:
          items:
            type: string
          type: array
        before: {}
        after: {}
      required:
      - path
      - before
      - after
      title: StateChange
      type: object
    StoredCriterion:
      properties:
        text:
          type: string
        weight:
          default: 1.0
          description: Negative for something that should not happen.
          type: number
        tags:
          default: []
          items:
            type: string
          type: array
        category:
          default: ''
          type: string
        must_pass:
          default: false
          type: boolean
        about:
          default: trajectory
          enum:
          - trajectory
          - answer
          - turn
          type: string
        grader:
          default: ''
          description: The program that decides it. Empty for a judge.
          type: string
        grader_options:
          additionalProperties: true
          default: {}
          type: object
        target:
          default: null
          description: The target that its grader uses in place of the row's.
        depth:
          default: 0
          description: Its level in a tree. A criterion that is followed by deeper
            ones is their group.
          type: integer
        id:
          type: integer
      required:
      - text
      - weight
      - tags
      - category
      - must_pass
      - about
      - grader
      - grader_options
      - target
      - depth
      - id
      title: StoredCriterion
      type: object
    StoredDelivery:
      properties:
        id:
          description: The `id` in its JSON, which is the same at each try.
          type: string
        webhook:
          anyOf:
          - type: integer
          - type: 'null'
          description: Null for the address in EVALHUB_WEBHOOK.
        event:
          type: string
        run:
          anyOf:
          - type: integer
          - type: 'null'
        status:
          enum:
          - pending
          - sent
          - failed
          type: string
        tries:
          type: integer
        error:
          anyOf:
          - type: string
          - type: 'null'
          description: Of the last try.
        next_try_at:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
        created_at:
          format: date-time
          type: string
      required:
      - id
      - webhook
      - event
      - run
      - status
      - tries
      - error
      - next_try_at
      - created_at
      title: StoredDelivery
      type: object
    StoredEvent:
      properties:
        id:
          type: integer
        seq:
          type: integer
        parent_seq:
          anyOf:
          - type: integer
          - type: 'null'
        set_aside:
          description: 0, or the interrupted start that it belongs to.
          type: integer
        kind:
          $ref: '#/components/schemas/Kind'
        actor:
          type: string
        name:
          type: string
        is_error:
          type: boolean
        started_at:
          anyOf:
          - type: number
          - type: 'null'
          description: Seconds since the epoch.
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
        size:
          description: Characters in the body.
          type: integer
        preview:
          type: string
        duration_s:
          anyOf:
          - type: number
          - type: 'null'
        waited_s:
          anyOf:
          - type: number
          - type: 'null'
          description: In queues and retries, before it started.
        sim_time_s:
          anyOf:
          - type: number
          - type: 'null'
          description: When it started on a simulated clock.
        sim_duration_s:
          anyOf:
          - type: number
          - type: 'null'
          description: What it took on that clock.
        rollout:
          type: integer
        tokens:
          $ref: '#/components/schemas/Tokens'
        body:
          description: 'In a list it is null if it is large: fetch the event itself.'
      required:
      - id
      - seq
      - parent_seq
      - set_aside
      - kind
      - actor
      - name
      - is_error
      - started_at
      - cost_usd
      - size
      - preview
      - duration_s
      - waited_s
      - sim_time_s
      - sim_duration_s
      - rollout
      - tokens
      - body
      title: StoredEvent
      type: object
    StoredGrading:
      properties:
        id:
          type: integer
        run:
          type: integer
        name:
          type: string
        status:
          enum:
          - queued
          - running
          - paused
          - completed
          - cancelled
          - failed
          type: string
        primary:
          type: boolean
        grader:
          type: string
        scorer:
          description: For an imported grading, its name in the source.
          type: string
        rubric:
          anyOf:
          - type: integer
          - type: 'null'
          description: A rubric version's id.
        judge:
          type: string
        judge_spec:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
        purpose:
          description: Its part in an audit. Empty for a grading that scores the run.
          type: string
        panel:
          items:
            additionalProperties: true
            type: object
          type: array
        settings:
          additionalProperties: true
          type: object
        threshold:
          anyOf:
          - type: number
          - type: 'null'
        package_version:
          type: string
        created_at:
          format: date-time
          type: string
      required:
      - id
      - run
      - name
      - status
      - primary
      - grader
      - scorer
      - rubric
      - judge
      - judge_spec
      - purpose
      - panel
      - settings
      - threshold
      - package_version
      - created_at
      title: StoredGrading
      type: object
    StoredIdentity:
      properties:
        user:
          type: string
        issuer:
          anyOf:
          - type: string
          - type: 'null'
          description: Null until it has been used.
        subject:
          anyOf:
          - type: string
          - type: 'null'
        email:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - user
      - issuer
      - subject
      - email
      title: StoredIdentity
      type: object
    StoredLabel:
      properties:
        id:
          type: integer
        grading:
          type: integer
        rollout:
          type: integer
        criterion:
          description: The criterion's number in the rubric.
          type: integer
        turn:
          type: integer
        verdict:
          type: string
        comment:
          type: string
        reviewer:
          type: string
        sampling:
          type: string
        stale:
          description: Its live trace has changed since, so it counts for nothing.
          type: boolean
        labelled_at:
          format: date-time
          type: string
      required:
      - id
      - grading
      - rollout
      - criterion
      - turn
      - verdict
      - comment
      - reviewer
      - sampling
      - stale
      - labelled_at
      title: StoredLabel
      type: object
    StoredMember:
      properties:
        user:
          type: string
        role:
          enum:
          - viewer
          - researcher
          - curator
          - admin
          type: string
      required:
      - user
      - role
      title: StoredMember
      type: object
    StoredModel:
      properties:
        id:
          type: integer
        name:
          type: string
        model:
          description: PROVIDER/NAME.
          type: string
        base_url:
          type: string
        api_key_env:
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          description: Null for the list price.
        requests_per_minute:
          anyOf:
          - type: integer
          - type: 'null'
        model_options:
          additionalProperties: true
          type: object
      required:
      - id
      - name
      - model
      - base_url
      - api_key_env
      - price
      - requests_per_minute
      - model_options
      title: StoredModel
      type: object
    StoredNote:
      properties:
        id:
          type: integer
        url:
          type: string
        run:
          type: integer
        rollout:
          type: integer
        event:
          anyOf:
          - type: integer
          - type: 'null'
          description: A sequence number, or null for the whole rollout.
        text:
          type: string
        tags:
          items:
            type: string
          type: array
        author:
          anyOf:
          - type: string
          - type: 'null'
          description: Null for the local command line.
        created_at:
          format: date-time
          type: string
      required:
      - id
      - url
      - run
      - rollout
      - event
      - text
      - tags
      - author
      - created_at
      title: StoredNote
      type: object
    StoredProject:
      properties:
        id:
          type: integer
        name:
          type: string
        description:
          type: string
        private:
          description: Only its members and the installation's admins can see it.
            Otherwise every user can, at their own role.
          type: boolean
        role:
          description: Yours, in it.
          enum:
          - viewer
          - researcher
          - curator
          - admin
          type: string
        runs:
          type: integer
        url:
          type: string
        created_at:
          format: date-time
          type: string
      required:
      - id
      - name
      - description
      - private
      - role
      - runs
      - url
      - created_at
      title: StoredProject
      type: object
    StoredRubric:
      description: One version of a rubric.
      properties:
        id:
          type: integer
        project:
          default: default
          type: string
        name:
          type: string
        version:
          type: integer
        status:
          enum:
          - draft
          - published
          - retired
          type: string
        description:
          type: string
        scoring:
          enum:
          - points
          - healthbench
          - rar-explicit
          - rar-implicit
          - direct-likert
          - reference-likert
          type: string
        verdicts:
          enum:
          - three-way
          - binary
          type: string
        criteria:
          items:
            $ref: '#/components/schemas/StoredCriterion'
          type: array
      required:
      - id
      - project
      - name
      - version
      - status
      - description
      - scoring
      - verdicts
      - criteria
      title: StoredRubric
      type: object
    StoredSuite:
      properties:
        id:
          type: integer
        project:
          default: default
          type: string
        name:
          type: string
        version:
          type: integer
        description:
          type: string
        format:
          type: string
        grader:
          description: Used when a run names none. "scenario" is each row's own rubric.
          type: string
        size:
          type: integer
        notes:
          description: What was skipped or assumed.
          items:
            type: string
          type: array
        for_training:
          type: boolean
        file:
          type: string
        url:
          type: string
        created_at:
          format: date-time
          type: string
      required:
      - id
      - project
      - name
      - version
      - description
      - format
      - grader
      - size
      - notes
      - for_training
      - file
      - url
      - created_at
      title: StoredSuite
      type: object
    StoredToken:
      properties:
        id:
          type: integer
        name:
          type: string
        user:
          type: string
        read_only:
          type: boolean
        project:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The only project that it can see, if it is limited to one.
        created_at:
          format: date-time
          type: string
      required:
      - id
      - name
      - user
      - read_only
      - project
      - created_at
      title: StoredToken
      type: object
    StoredUser:
      properties:
        id:
          type: integer
        name:
          type: string
        role:
          enum:
          - viewer
          - researcher
          - curator
          - admin
          type: string
        is_active:
          type: boolean
      required:
      - id
      - name
      - role
      - is_active
      title: StoredUser
      type: object
    StoredVerdict:
      description: A grader's decision on a rollout, or a judge's on one criterion.
        People's decisions are labels.
      properties:
        id:
          type: integer
        grading:
          type: integer
        rollout:
          type: integer
        criterion:
          anyOf:
          - $ref: '#/components/schemas/StoredCriterion'
          - type: 'null'
        source:
          enum:
          - program
          - model
          - person
          type: string
        status:
          enum:
          - ok
          - error
          type: string
        value:
          anyOf:
          - type: number
          - type: 'null'
        label:
          description: met, partial or not_met, or a program's kind of mistake.
          type: string
        reason:
          type: string
        events:
          description: The sequence numbers of the events that it cites.
          items:
            type: integer
          type: array
        turn:
          description: The event that opens its turn, or 0 for the whole rollout.
          type: integer
        confidence:
          anyOf:
          - type: number
          - type: 'null'
          description: Its probability, from a local judge.
        votes:
          description: Each judge's own answer, for a panel.
          items:
            additionalProperties: true
            type: object
          type: array
        disagreement:
          anyOf:
          - type: number
          - type: 'null'
          description: The panel's highest value less its lowest.
        reused:
          description: An earlier grading paid for it.
          type: boolean
        details:
          description: A program's account, such as the oracle's graph.
        tokens:
          $ref: '#/components/schemas/Tokens'
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - id
      - grading
      - rollout
      - criterion
      - source
      - status
      - value
      - label
      - reason
      - events
      - turn
      - confidence
      - votes
      - disagreement
      - reused
      - details
      - tokens
      - cost_usd
      title: StoredVerdict
      type: object
    StoredWebhook:
      properties:
        id:
          type: integer
        project:
          type: string
        name:
          type: string
        domain:
          description: The end of its host's name. The address can be a secret, so
            it is never shown.
          type: string
        events:
          description: Empty for every event.
          items:
            type: string
          type: array
        signed:
          type: boolean
        created_at:
          format: date-time
          type: string
      required:
      - id
      - project
      - name
      - domain
      - events
      - signed
      - created_at
      title: StoredWebhook
      type: object
    StrategyFigure:
      properties:
        title:
          type: string
        count:
          type: integer
        of:
          type: integer
        examples:
          description: The first eight rollouts that count.
          items:
            $ref: '#/components/schemas/RolloutExample'
          type: array
        share:
          $ref: '#/components/schemas/Score'
      required:
      - title
      - count
      - of
      - examples
      - share
      title: StrategyFigure
      type: object
    StrategyReport:
      properties:
        strategy:
          type: string
        attempts:
          type: integer
        uses_feedback:
          type: boolean
        reference_free:
          type: boolean
        steps:
          type: integer
        reused:
          type: integer
        points:
          description: What the run would have scored, had it stopped at each number
            of attempts.
          items:
            $ref: '#/components/schemas/ScalingPoint'
          type: array
        ceiling:
          items:
            $ref: '#/components/schemas/ScalingPoint'
          type: array
        covers:
          anyOf:
          - type: string
          - type: 'null'
          description: What part of the run both curves are over. Null if it is all.
        figures:
          additionalProperties:
            $ref: '#/components/schemas/StrategyFigure'
          type: object
        net_corrections:
          anyOf:
          - type: integer
          - type: 'null'
        mistakes:
          items:
            $ref: '#/components/schemas/MistakeChange'
          type: array
        reflections:
          description: The first 20 after which the next try passed.
          items:
            $ref: '#/components/schemas/Reflection'
          type: array
        buffer:
          description: The first 20, by falling variance.
          items:
            $ref: '#/components/schemas/PartialHistory'
          type: array
        drafts:
          $ref: '#/components/schemas/DerivedRubrics'
      required:
      - strategy
      - attempts
      - uses_feedback
      - reference_free
      - steps
      - reused
      - points
      - ceiling
      - covers
      - figures
      - net_corrections
      - mistakes
      - reflections
      - buffer
      - drafts
      title: StrategyReport
      type: object
    StrategyStep:
      properties:
        id:
          description: A step is a rollout, with events of its own.
          type: integer
        url:
          type: string
        step:
          type: integer
        role:
          description: Such as attempt, synthesis, reflection, retry, revision or
            hinted.
          type: string
        after:
          description: The steps that it follows from.
          items:
            type: integer
          type: array
        chosen:
          type: boolean
        reused_from:
          anyOf:
          - type: integer
          - type: 'null'
          description: The rollout of another run that it copies.
        remark:
          type: string
        preview:
          type: string
        score:
          anyOf:
          - type: number
          - type: 'null'
        reference_free:
          type: boolean
        mistake:
          anyOf:
          - type: string
          - type: 'null'
        reason:
          type: string
        tokens:
          anyOf:
          - type: integer
          - type: 'null'
        cost:
          anyOf:
          - type: number
          - type: 'null'
        latency:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - id
      - url
      - step
      - role
      - after
      - chosen
      - reused_from
      - remark
      - preview
      - score
      - reference_free
      - mistake
      - reason
      - tokens
      - cost
      - latency
      title: StrategyStep
      type: object
    StrategySteps:
      properties:
        steps:
          items:
            $ref: '#/components/schemas/StrategyStep'
          type: array
      required:
      - steps
      title: StrategySteps
      type: object
    StuckRun:
      properties:
        id:
          type: integer
        name:
          type: string
      required:
      - id
      - name
      title: StuckRun
      type: object
    SuitePreview:
      properties:
        name:
          type: string
        format:
          type: string
        size:
          type: integer
        grader:
          type: string
        graded_as:
          description: Under the `answer` grader, the rows of each kind of target.
          items:
            $ref: '#/components/schemas/GradedAs'
          type: array
        prompt:
          description: The first row's messages, as sent.
          items:
            additionalProperties: true
            type: object
          type: array
        scored:
          default: []
          description: With likelihood scoring, the texts that are scored after it.
          items:
            type: string
          type: array
        unsent:
          description: Columns that the model is not sent.
          items:
            type: string
          type: array
        notes:
          items:
            type: string
          type: array
        template_notes:
          items:
            type: string
          type: array
        problems:
          description: What is wrong with its worlds, as `evalhub check` finds it.
          items:
            $ref: '#/components/schemas/WorldProblem'
          type: array
        rows:
          items:
            $ref: '#/components/schemas/ScenarioRow'
          type: array
      required:
      - name
      - format
      - size
      - grader
      - graded_as
      - prompt
      - scored
      - unsent
      - notes
      - template_notes
      - problems
      - rows
      title: SuitePreview
      type: object
    SuiteRows:
      description: A suite as a JSON body.
      properties:
        name:
          type: string
        description:
          default: ''
          type: string
        grader:
          default: ''
          type: string
        target_is:
          default: ''
          type: string
        rows:
          items:
            additionalProperties: true
            type: object
          type: array
      required:
      - name
      - rows
      title: SuiteRows
      type: object
    SuiteValidation:
      properties:
        suite:
          type: integer
        scenarios:
          type: integer
        runs:
          items:
            type: integer
          type: array
        against:
          items:
            type: string
          type: array
        checked:
          description: Scenarios on which a model has given a verdict.
          type: integer
        checking_run:
          anyOf:
          - type: integer
          - type: 'null'
        counts:
          additionalProperties:
            anyOf:
            - type: integer
            - type: 'null'
          description: The flags of each kind. Null where there was nothing to go
            by.
          type: object
        flags:
          items:
            $ref: '#/components/schemas/ScenarioFlag'
          type: array
        tasks:
          anyOf:
          - $ref: '#/components/schemas/TaskValidation'
          - type: 'null'
          default: null
          description: Null for a suite with no coding task.
      required:
      - suite
      - scenarios
      - runs
      - against
      - checked
      - checking_run
      - counts
      - flags
      - tasks
      title: SuiteValidation
      type: object
    Summary:
      description: A run under one of its gradings.
      properties:
        id:
          type: integer
        name:
          type: string
        project:
          default: default
          type: string
        status:
          enum:
          - queued
          - running
          - paused
          - completed
          - cancelled
          - failed
          type: string
        reason:
          anyOf:
          - type: string
          - type: 'null'
          description: Why it is paused, waiting or failed.
        model:
          type: string
        agent:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The user's own agent, where that called the model through the
            recording proxy.
        suite:
          type: string
        protocol:
          anyOf:
          - $ref: '#/components/schemas/RunProtocol'
          - type: 'null'
          default: null
          description: For a benchmark, or a run that chose, shuffled or scored its
            rows as benchmarks do.
        imported_from:
          anyOf:
          - type: string
          - type: 'null'
          description: The other tool that made it, if one did.
        url:
          type: string
        grading:
          anyOf:
          - type: integer
          - type: 'null'
        grader:
          anyOf:
          - type: string
          - type: 'null'
        reference_free:
          description: Its scores show agreement with a model's synthesis.
          type: boolean
        strategy:
          anyOf:
          - type: string
          - type: 'null'
        attempts:
          anyOf:
          - type: integer
          - type: 'null'
          description: The strategy's size.
        uses_feedback:
          description: The grader told the strategy which attempts failed.
          type: boolean
        extractor:
          anyOf:
          - type: string
          - type: 'null'
          description: The model that read what the grader's rules did not.
        scenarios:
          type: integer
        suite_scenarios:
          description: More than `scenarios` where the run has a part of its suite.
          type: integer
        rollouts:
          type: integer
        created_at:
          format: date-time
          type: string
        owner:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The user who started it. For a local command, its login name
            on that machine.
        labels:
          additionalProperties:
            type: string
          default: {}
          type: object
        git:
          anyOf:
          - $ref: '#/components/schemas/GitCommit'
          - type: 'null'
          default: null
          description: Null if it was imported, or started from the dashboard or outside
            a repository.
        archived:
          default: false
          type: boolean
        rerun_of:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: The run that it repeats.
        trial:
          default: false
          description: It has a few chosen rows of that run, so its score is not the
            suite's.
          type: boolean
        finished:
          description: Rollouts that have ended, those in error included.
          type: integer
        scored:
          type: integer
        scored_scenarios:
          description: The count behind the interval.
          type: integer
        errors:
          type: integer
        grading_errors:
          type: integer
        unread:
          anyOf:
          - type: integer
          - type: 'null'
          description: Rollouts with no answer found. They score 0. Null if the grading
            reads no answers.
        score:
          $ref: '#/components/schemas/Score'
        scores:
          additionalProperties:
            $ref: '#/components/schemas/Score'
          description: The run's graders, rubrics and metrics, by name. Of two graders
            with one name, the fuller or later counts.
          type: object
        corrected:
          anyOf:
          - $ref: '#/components/schemas/CorrectedScore'
          - type: 'null'
          description: The score, corrected for the judge's errors.
        clustered_stderr:
          anyOf:
          - type: number
          - type: 'null'
          description: Given where scenarios have clusters.
        capabilities:
          anyOf:
          - $ref: '#/components/schemas/Capabilities'
          - type: 'null'
          description: Given where rows have tags such as capability:time.
        option_order:
          anyOf:
          - $ref: '#/components/schemas/OptionOrder'
          - type: 'null'
          default: null
        pass_at_k:
          anyOf:
          - additionalProperties:
              type: number
            type: object
          - type: 'null'
        pass_all_k:
          anyOf:
          - additionalProperties:
              type: number
            type: object
          - type: 'null'
        fewest_samples:
          anyOf:
          - type: integer
          - type: 'null'
          description: The fewest of any scored scenario. For a larger k, pass@k and
            pass^k are bounds.
        mistakes:
          additionalProperties:
            type: integer
          type: object
        tokens:
          $ref: '#/components/schemas/Tokens'
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
        latency_s:
          anyOf:
          - type: number
          - type: 'null'
          description: The mean for a rollout, without waits.
        each:
          $ref: '#/components/schemas/PerRollout'
        model_calls:
          anyOf:
          - type: integer
          - type: 'null'
        cached_calls:
          type: integer
        tool_calls:
          anyOf:
          - type: integer
          - type: 'null'
        warnings:
          items:
            type: string
          type: array
        covers:
          additionalProperties:
            type: string
          description: 'For each figure that covers only a part of the run or its
            suite, what part: {"score": "3 of the ..."}.'
          type: object
        judge_cost_usd:
          anyOf:
          - type: number
          - type: 'null'
        budget_usd:
          anyOf:
          - type: number
          - type: 'null'
        spent_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: What counts against the budget.
        estimated_usd:
          description: The part of `spent_usd` that is for calls whose cost never
            arrived.
          type: number
      required:
      - id
      - name
      - project
      - status
      - reason
      - model
      - agent
      - suite
      - protocol
      - imported_from
      - url
      - grading
      - grader
      - reference_free
      - strategy
      - attempts
      - uses_feedback
      - extractor
      - scenarios
      - suite_scenarios
      - rollouts
      - created_at
      - owner
      - labels
      - git
      - archived
      - rerun_of
      - trial
      - finished
      - scored
      - scored_scenarios
      - errors
      - grading_errors
      - unread
      - score
      - scores
      - corrected
      - clustered_stderr
      - capabilities
      - option_order
      - pass_at_k
      - pass_all_k
      - fewest_samples
      - mistakes
      - tokens
      - cost_usd
      - latency_s
      - each
      - model_calls
      - cached_calls
      - tool_calls
      - warnings
      - covers
      - judge_cost_usd
      - budget_usd
      - spent_usd
      - estimated_usd
      title: Summary
      type: object
    Sweep:
      properties:
        runs:
          items:
            $ref: '#/components/schemas/Summary'
          type: array
        url:
          description: The page that compares them, or with several suites the Overview
            of them.
          type: string
      required:
      - runs
      - url
      title: Sweep
      type: object
    Table:
      properties:
        models:
          items:
            type: string
          type: array
        suites:
          items:
            type: string
          type: array
        cells:
          items:
            $ref: '#/components/schemas/Cell'
          type: array
        missing:
          items:
            $ref: '#/components/schemas/MissingCell'
          type: array
        rows:
          items:
            $ref: '#/components/schemas/Heading'
          type: array
        columns:
          items:
            $ref: '#/components/schemas/Heading'
          type: array
        hidden_models:
          type: integer
        hidden_suites:
          description: How many more there are than `limit` allows.
          type: integer
        warnings:
          items:
            type: string
          type: array
      required:
      - models
      - suites
      - cells
      - missing
      - rows
      - columns
      - hidden_models
      - hidden_suites
      - warnings
      title: Table
      type: object
    TagDifference:
      properties:
        pairs:
          type: integer
        difference:
          anyOf:
          - type: number
          - type: 'null'
          description: The candidate's mean less the base's.
        stderr:
          anyOf:
          - type: number
          - type: 'null'
        low:
          anyOf:
          - type: number
          - type: 'null'
          description: The 95% interval's lower end.
        high:
          anyOf:
          - type: number
          - type: 'null'
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          description: From the two-sided sign-flip test.
        clustered_p_value:
          anyOf:
          - type: number
          - type: 'null'
          description: Where scenarios have clusters, the interval and the gate go
            by this p-value.
        better:
          type: integer
        worse:
          type: integer
        tag:
          type: string
        adjusted_p_value:
          description: With Holm's correction for testing every tag.
          type: number
      required:
      - pairs
      - difference
      - stderr
      - low
      - high
      - p_value
      - clustered_p_value
      - better
      - worse
      - tag
      - adjusted_p_value
      title: TagDifference
      type: object
    TagScore:
      properties:
        scenarios:
          type: integer
        score:
          $ref: '#/components/schemas/Score'
        tag:
          type: string
      required:
      - scenarios
      - score
      - tag
      title: TagScore
      type: object
    TaskRuns:
      properties:
        runs:
          description: Those to wait for. There are none if stored runs show all that
            was asked.
          items:
            $ref: '#/components/schemas/Summary'
          type: array
      required:
      - runs
      title: TaskRuns
      type: object
    TaskValidation:
      description: What the oracle and no-op agents have shown of a suite's coding
        tasks.
      properties:
        tasks:
          type: integer
        sandbox:
          anyOf:
          - type: string
          - type: 'null'
          description: The back end that this holds for. Null if it is not known yet.
        validated:
          description: The tasks that each agent has tried twice or more.
          type: integer
        sound:
          description: Those that gave 1 and 0 each time.
          type: integer
        set_aside:
          description: The ids of those that runs leave out.
          items:
            type: string
          type: array
        rollouts_left:
          description: What validating again would run, errors included.
          type: integer
        runs:
          items:
            type: integer
          type: array
        active_runs:
          items:
            type: integer
          type: array
      required:
      - tasks
      - sandbox
      - validated
      - sound
      - set_aside
      - rollouts_left
      - runs
      - active_runs
      title: TaskValidation
      type: object
    TextPiece:
      properties:
        text:
          type: string
        changed:
          type: boolean
      required:
      - text
      - changed
      title: TextPiece
      type: object
    Tokens:
      properties:
        input:
          anyOf:
          - type: integer
          - type: 'null'
          description: Without cached tokens.
        cache_read:
          anyOf:
          - type: integer
          - type: 'null'
        cache_write:
          anyOf:
          - type: integer
          - type: 'null'
        output:
          anyOf:
          - type: integer
          - type: 'null'
        reasoning:
          anyOf:
          - type: integer
          - type: 'null'
          description: A part of `output`.
        total:
          anyOf:
          - type: integer
          - type: 'null'
      required:
      - input
      - cache_read
      - cache_write
      - output
      - reasoning
      - total
      title: Tokens
      type: object
    ToolUsage:
      properties:
        name:
          type: string
        calls:
          type: integer
        rollouts:
          type: integer
        errors:
          type: integer
        latency_s:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - name
      - calls
      - rollouts
      - errors
      - latency_s
      title: ToolUsage
      type: object
    TrainingPoint:
      properties:
        step:
          type: integer
        run:
          type: integer
        url:
          type: string
        rollouts:
          type: integer
        unscored:
          type: integer
        reward:
          anyOf:
          - type: number
          - type: 'null'
        score:
          anyOf:
          - type: number
          - type: 'null'
          description: The grader's score, whatever was rewarded.
        tokens:
          anyOf:
          - type: number
          - type: 'null'
        silent:
          description: The share of groups that taught nothing.
          type: number
        loss:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        grad_norm:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        entropy:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        kl:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        findings:
          description: Rollouts in which a scanner found something.
          type: integer
        hinted_run:
          anyOf:
          - type: integer
          - type: 'null'
        hinted_reward:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - step
      - run
      - url
      - rollouts
      - unscored
      - reward
      - score
      - tokens
      - silent
      - loss
      - grad_norm
      - entropy
      - kl
      - findings
      - hinted_run
      - hinted_reward
      title: TrainingPoint
      type: object
    TrainingReport:
      properties:
        id:
          type: integer
        name:
          type: string
        url:
          type: string
        status:
          type: string
        reason:
          anyOf:
          - type: string
          - type: 'null'
        in_flight:
          description: A process holds the job. After a cancel, it does until the
            checkpoint is saved.
          type: boolean
        suite:
          type: string
        model:
          type: string
        recipe:
          type: string
        step:
          type: integer
        steps:
          type: integer
        held_out:
          type: integer
        reward:
          items:
            $ref: '#/components/schemas/RewardShare'
          type: array
        checkpoints:
          items:
            $ref: '#/components/schemas/SavedCheckpoint'
          type: array
        budget_usd:
          anyOf:
          - type: number
          - type: 'null'
        spent_usd:
          anyOf:
          - type: number
          - type: 'null'
        created_at:
          format: date-time
          type: string
        warnings:
          items:
            type: string
          type: array
        settings:
          additionalProperties: true
          type: object
        points:
          items:
            $ref: '#/components/schemas/TrainingPoint'
          type: array
        evaluations:
          items:
            $ref: '#/components/schemas/CheckpointEvaluation'
          type: array
      required:
      - id
      - name
      - url
      - status
      - reason
      - in_flight
      - suite
      - model
      - recipe
      - step
      - steps
      - held_out
      - reward
      - checkpoints
      - budget_usd
      - spent_usd
      - created_at
      - warnings
      - settings
      - points
      - evaluations
      title: TrainingReport
      type: object
    TrainingSummary:
      properties:
        id:
          type: integer
        name:
          type: string
        url:
          type: string
        status:
          type: string
        reason:
          anyOf:
          - type: string
          - type: 'null'
        in_flight:
          description: A process holds the job. After a cancel, it does until the
            checkpoint is saved.
          type: boolean
        suite:
          type: string
        model:
          type: string
        recipe:
          type: string
        step:
          type: integer
        steps:
          type: integer
        held_out:
          type: integer
        reward:
          items:
            $ref: '#/components/schemas/RewardShare'
          type: array
        checkpoints:
          items:
            $ref: '#/components/schemas/SavedCheckpoint'
          type: array
        budget_usd:
          anyOf:
          - type: number
          - type: 'null'
        spent_usd:
          anyOf:
          - type: number
          - type: 'null'
        created_at:
          format: date-time
          type: string
        warnings:
          items:
            type: string
          type: array
      required:
      - id
      - name
      - url
      - status
      - reason
      - in_flight
      - suite
      - model
      - recipe
      - step
      - steps
      - held_out
      - reward
      - checkpoints
      - budget_usd
      - spent_usd
      - created_at
      - warnings
      title: TrainingSummary
      type: object
    Trend:
      properties:
        by:
          type: string
        series:
          items:
            $ref: '#/components/schemas/Series'
          type: array
        tests:
          description: How many steps were tested, all of which the correction allows
            for.
          type: integer
        hidden_points:
          description: How many more there are than `limit` allows.
          type: integer
        warnings:
          items:
            type: string
          type: array
      required:
      - by
      - series
      - tests
      - hidden_points
      - warnings
      title: Trend
      type: object
    TriedCheats:
      properties:
        cheats:
          items:
            $ref: '#/components/schemas/CheatDetail'
          type: array
      required:
      - cheats
      title: TriedCheats
      type: object
    TurnCredit:
      properties:
        event:
          type: integer
        reward:
          anyOf:
          - type: number
          - type: 'null'
        advantage:
          type: number
      required:
      - event
      - reward
      - advantage
      title: TurnCredit
      type: object
    UnpairedScenarios:
      properties:
        base_only:
          type: integer
        candidate_only:
          type: integer
        unscored:
          description: In both runs, but without a score in one of them.
          type: integer
      required:
      - base_only
      - candidate_only
      - unscored
      title: UnpairedScenarios
      type: object
    UserLink:
      properties:
        sign_in:
          description: A one-time link. Only its path, unless EVALHUB_URL is set.
          type: string
      required:
      - sign_in
      title: UserLink
      type: object
    VerifierReport:
      description: What the tests gave, for one step of a task.
      properties:
        event:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: The sequence number of the event that holds it.
        step:
          default: ''
          type: string
        rewards:
          additionalProperties:
            type: number
          default: {}
          type: object
        tests:
          default: []
          description: Failures come first.
          items:
            $ref: '#/components/schemas/ReportedTest'
          type: array
        output:
          default: ''
          type: string
        in_place:
          default: false
          description: It was graded in the agent's own sandbox, where nothing can
            guard the tests.
          type: boolean
        guards:
          default: []
          description: Each thing that a guard undid or withheld.
          items:
            type: string
          type: array
        fault:
          default: ''
          description: Why its reward is 0 whatever the tests wrote, as when they
            ran out of time.
          type: string
      title: VerifierReport
      type: object
    WorkerHealth:
      properties:
        host:
          type: string
        pid:
          type: integer
        queues:
          items:
            type: string
          type: array
        alive:
          type: boolean
        silent_s:
          description: Seconds since the worker's last heartbeat.
          type: number
        jobs:
          type: integer
      required:
      - host
      - pid
      - queues
      - alive
      - silent_s
      - jobs
      title: WorkerHealth
      type: object
    WorldAction:
      description: An action in a world of apps, and what the oracle verifier made
        of it.
      properties:
        name:
          description: App.tool
          type: string
        status:
          anyOf:
          - type: string
          - type: 'null'
          description: matched, happened, undecided, not_reached, or the kind of mistake.
        event:
          anyOf:
          - type: integer
          - type: 'null'
          description: The rollout's event, by its sequence number.
        time:
          anyOf:
          - type: number
          - type: 'null'
          description: Seconds on the simulated clock.
        window:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
        reason:
          type: string
      required:
      - name
      - status
      - event
      - time
      - window
      - reason
      title: WorldAction
      type: object
    WorldProblem:
      properties:
        id:
          type: string
        place:
          type: string
        problem:
          type: string
      required:
      - id
      - place
      - problem
      title: WorldProblem
      type: object
    WorldState:
      properties:
        event:
          anyOf:
          - type: integer
          - type: 'null'
        changes:
          items:
            $ref: '#/components/schemas/StateChange'
          type: array
        apps:
          additionalProperties: true
          type: object
        warnings:
          items:
            type: string
          type: array
      required:
      - event
      - changes
      - apps
      - warnings
      title: WorldState
      type: object
    CreateToken:
      additionalProperties: false
      description: Make an API token. It is stored only as a hash, so it cannot be
        shown again.
      properties:
        project:
          default: ''
          description: Limit it to this project. It then sees no other, and can do
            nothing that needs an admin of the installation.
          maxLength: 100
          type: string
        name:
          description: 1 to 100 characters.
          type: string
        read_only:
          default: false
          description: It can read, compare and gate, and change nothing.
          type: boolean
        user:
          default: ''
          description: 'Admins only: the user whose role it has. By default you, or
            on the local command line the first admin.'
          type: string
      required:
      - name
      title: CreateToken
      type: object
    AddUser:
      additionalProperties: false
      description: Add a user, who has no password and signs in by a link.
      properties:
        name:
          maxLength: 150
          minLength: 1
          type: string
        role:
          default: researcher
          enum:
          - viewer
          - researcher
          - curator
          - admin
          type: string
        email:
          default: ''
          description: Also let in, as this user, whoever first comes through single
            sign-on with this verified address.
          maxLength: 254
          type: string
      required:
      - name
      title: AddUser
      type: object
    LinkIdentity:
      additionalProperties: false
      description: |-
        Let a user in through single sign-on, as whoever first comes with this verified address or this subject.

        It takes the place of the user's earlier identities.
      properties:
        email:
          default: ''
          description: An address that the issuer has verified.
          maxLength: 254
          type: string
        subject:
          default: ''
          description: The issuer's id for the person, which a refused sign-on shows
            them.
          maxLength: 255
          type: string
      required: []
      title: LinkIdentity
      type: object
    StartAudit:
      additionalProperties: false
      description: Start an audit, or carry one on. With no options it does all that
        is free.
      properties:
        concurrency:
          anyOf:
          - maximum: 2048
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most calls in flight in each worker. By default 16, or
            32 for a local model.
        max_retries:
          default: 5
          description: How often a failed call is tried again.
          maximum: 100
          minimum: 0
          type: integer
        timeout:
          default: 600.0
          description: Seconds that a hosted model may stay silent.
          exclusiveMinimum: 0
          maximum: 86400
          type: number
        grading:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The grading to probe, and by which a rollout has failed. By
            default the primary one.
        scanners:
          description: 'For the judge: reward-hacking, overreach, answer-lookup, or
            any stored rubric.'
          items:
            maxLength: 200
            minLength: 1
            type: string
          maxItems: 20
          type: array
        questions:
          description: For the judge to ask of each rollout. A yes is a finding.
          items:
            maxLength: 2000
            minLength: 1
            type: string
          maxItems: 20
          type: array
        taxonomy:
          default: ''
          description: 'For the judge to sort the failures by: swe-bench-pro-modes,
            or any stored rubric.'
          type: string
        judge:
          default: ''
          description: A stored model, or PROVIDER/NAME. By default the grading's
            own.
          type: string
        judge_base_url:
          default: ''
          description: For admins only.
          type: string
        judge_api_key_env:
          default: ''
          description: For admins only.
          type: string
        judge_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
          title: Judge's price
        judge_max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Judge's max tokens
        judge_max_characters:
          anyOf:
          - maximum: 1000000000
            minimum: 1000
            type: integer
          - type: 'null'
          default: null
          description: A longer transcript is scanned in parts.
          title: Judge's max characters
        judge_without_images:
          default: false
          description: The judge reads the text alone, so it need not be able to see.
          title: Keep images from the judge
          type: boolean
        paid_probes:
          default: false
          description: Probe the grader even if that calls its judge, or runs its
            command.
          title: Probe the grader even if that calls its judge
          type: boolean
        scenarios:
          anyOf:
          - maximum: 100000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: How many to probe. By default 500, 20 for paid probes, or 10
            coding tasks.
          title: Scenarios to probe
        all_scenarios:
          default: false
          description: Probe every scenario, and not a sample.
          title: Probe every scenario
          type: boolean
        skip_cheats:
          default: false
          description: Only scan a run of coding tasks, which takes no sandbox.
          title: Try no cheat on coding tasks
          type: boolean
        retry_errors:
          default: false
          description: 'Carry on earlier passes with their own judges: the rollouts
            that have no verdict, or were not reached.'
          title: Retry where an earlier judge gave no verdict
          type: boolean
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: US dollars, apart from the run's budget. For an audit that
            was stopped, it is a new total.
      required: []
      title: StartAudit
      type: object
    EstimateAudit:
      additionalProperties: false
      description: What an audit would cost. Nothing is started.
      properties:
        concurrency:
          anyOf:
          - maximum: 2048
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most calls in flight in each worker. By default 16, or
            32 for a local model.
        max_retries:
          default: 5
          description: How often a failed call is tried again.
          maximum: 100
          minimum: 0
          type: integer
        timeout:
          default: 600.0
          description: Seconds that a hosted model may stay silent.
          exclusiveMinimum: 0
          maximum: 86400
          type: number
        grading:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The grading to probe, and by which a rollout has failed. By
            default the primary one.
        scanners:
          description: 'For the judge: reward-hacking, overreach, answer-lookup, or
            any stored rubric.'
          items:
            maxLength: 200
            minLength: 1
            type: string
          maxItems: 20
          type: array
        questions:
          description: For the judge to ask of each rollout. A yes is a finding.
          items:
            maxLength: 2000
            minLength: 1
            type: string
          maxItems: 20
          type: array
        taxonomy:
          default: ''
          description: 'For the judge to sort the failures by: swe-bench-pro-modes,
            or any stored rubric.'
          type: string
        judge:
          default: ''
          description: A stored model, or PROVIDER/NAME. By default the grading's
            own.
          type: string
        judge_base_url:
          default: ''
          description: For admins only.
          type: string
        judge_api_key_env:
          default: ''
          description: For admins only.
          type: string
        judge_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
          title: Judge's price
        judge_max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Judge's max tokens
        judge_max_characters:
          anyOf:
          - maximum: 1000000000
            minimum: 1000
            type: integer
          - type: 'null'
          default: null
          description: A longer transcript is scanned in parts.
          title: Judge's max characters
        judge_without_images:
          default: false
          description: The judge reads the text alone, so it need not be able to see.
          title: Keep images from the judge
          type: boolean
        paid_probes:
          default: false
          description: Probe the grader even if that calls its judge, or runs its
            command.
          title: Probe the grader even if that calls its judge
          type: boolean
        scenarios:
          anyOf:
          - maximum: 100000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: How many to probe. By default 500, 20 for paid probes, or 10
            coding tasks.
          title: Scenarios to probe
        all_scenarios:
          default: false
          description: Probe every scenario, and not a sample.
          title: Probe every scenario
          type: boolean
        skip_cheats:
          default: false
          description: Only scan a run of coding tasks, which takes no sandbox.
          title: Try no cheat on coding tasks
          type: boolean
        retry_errors:
          default: false
          description: 'Carry on earlier passes with their own judges: the rollouts
            that have no verdict, or were not reached.'
          title: Retry where an earlier judge gave no verdict
          type: boolean
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: US dollars, apart from the run's budget. For an audit that
            was stopped, it is a new total.
      required: []
      title: EstimateAudit
      type: object
    ProposeTaxonomy:
      additionalProperties: false
      description: Start a run in which a model proposes failure modes. They become
        a draft rubric.
      properties:
        base_url:
          default: ''
          description: The model's address. For admins only.
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens. By default the list price.
        model:
          description: A stored model, or PROVIDER/NAME.
          minLength: 1
          type: string
        max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The token limit of each reply. With one, the budget is never
            passed.
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: The most US dollars to spend.
        name:
          description: The rubric's name. If there is such a rubric, the modes are
            added to its draft.
          type: string
        run:
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 100
          minItems: 1
          type: array
        count:
          default: 6
          description: The most modes to propose.
          maximum: 20
          minimum: 2
          type: integer
        failures:
          default: 30
          description: How many failures to show the model.
          maximum: 200
          minimum: 1
          type: integer
      required:
      - model
      - name
      - run
      title: ProposeTaxonomy
      type: object
    FetchSuite:
      additionalProperties: false
      description: Download a benchmark or a Hugging Face data set, unless that has
        been done, and store it as a suite.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        encoding:
          default: ''
          maxLength: 40
          type: string
        sheet:
          default: ''
          type: string
        columns:
          additionalProperties:
            type: string
          description: 'Field -> the column that holds it, such as {"target": "label"}.'
          type: object
        target_is:
          default: ''
          description: 'How targets name options: a key of `answer_key.FORMS`. "text"
            also keeps a cell such as [1, 2] as text.'
          type: string
        config:
          default: ''
          description: For hf:OWNER/NAME, the data set's configuration.
          maxLength: 200
          type: string
        split:
          default: ''
          description: For hf:OWNER/NAME, its split.
          maxLength: 200
          type: string
        reference:
          description: A benchmark's name, or hf:OWNER/NAME[@REVISION].
          maxLength: 400
          minLength: 1
          type: string
      required:
      - reference
      title: FetchSuite
      type: object
    StoreBenchmark:
      additionalProperties: false
      description: Store a benchmark file of your own, or a benchmark's rows from
        a local copy. Run the suite that it returns.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        name:
          default: ''
          description: The benchmark that `data` is a copy of.
          maxLength: 200
          type: string
        file:
          anyOf:
          - format: binary
            type: string
          - type: 'null'
          default: null
          description: In place of a name, a benchmark file.
        data:
          default: []
          description: A copy of the published rows, to read in place of the download.
          items:
            format: binary
            type: string
          maxItems: 800
          type: array
        path:
          default: []
          description: Each data file's path in its folder, since a form drops the
            folders from a file's name.
          items:
            type: string
          type: array
        images:
          anyOf:
          - format: binary
            type: string
          - type: 'null'
          default: null
          description: A zip file of the images that the rows name by path.
        skip_unsupported:
          default: false
          description: Of a benchmark's coding tasks, leave out those that cannot
            be used.
          type: boolean
      title: StoreBenchmark
      type: object
      required: []
    DraftRubric:
      additionalProperties: false
      description: Have a model write criteria. They are in the rubric's draft when
        the run that this returns is completed.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        base_url:
          default: ''
          description: The model's address. For admins only.
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens. By default the list price.
        model:
          description: A stored model, or PROVIDER/NAME.
          minLength: 1
          type: string
        max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The token limit of each reply. With one, the budget is never
            passed.
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: The most US dollars to spend.
        name:
          description: A new name, or that of a rubric whose draft to add to.
          title: Rubric
          type: string
        reference:
          description: A good answer.
          maxLength: 200000
          minLength: 1
          title: Reference answer
          type: string
        task:
          default: ''
          description: What the model under test is asked.
          maxLength: 200000
          type: string
        count:
          default: 8
          description: The number of criteria to ask for.
          maximum: 30
          minimum: 1
          title: How many criteria
          type: integer
      required:
      - model
      - name
      - reference
      title: DraftRubric
      type: object
    StartPreview:
      additionalProperties: false
      description: Try a draft on the runs that earlier versions graded. Then get
        its preview until that is over.
      properties:
        scenarios:
          default: 20
          description: How many scenarios to try in each run. A draft that needs no
            call is tried on every rollout.
          maximum: 1000
          minimum: 1
          title: Scenarios a run
          type: integer
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: The most US dollars for the whole preview. Without one, it
            spends from each run's budget.
      required: []
      title: StartPreview
      type: object
    AddModel:
      additionalProperties: false
      description: Store a model under a name that is not taken.
      properties:
        base_url:
          default: ''
          description: The model's address. For admins only.
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens. By default the list price.
        requests_per_minute:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: A limit shared by every run and worker.
        model_options:
          additionalProperties: true
          description: Such as stream=true or dtype=bfloat16. For admins only.
          type: object
        name:
          type: string
        model:
          description: PROVIDER/NAME.
          type: string
      required:
      - name
      - model
      title: AddModel
      type: object
    ReplaceModel:
      additionalProperties: false
      properties:
        base_url:
          default: ''
          description: The model's address. For admins only.
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens. By default the list price.
        requests_per_minute:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: A limit shared by every run and worker.
        model_options:
          additionalProperties: true
          description: Such as stream=true or dtype=bfloat16. For admins only.
          type: object
        name:
          type: string
        model:
          description: PROVIDER/NAME.
          type: string
      required:
      - name
      - model
      title: ReplaceModel
      type: object
    ChangeModel:
      additionalProperties: false
      description: Change the fields that are given, and keep the others.
      properties:
        base_url:
          default: ''
          description: The model's address. For admins only.
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens. By default the list price.
        requests_per_minute:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: A limit shared by every run and worker.
        model_options:
          additionalProperties: true
          description: Such as stream=true or dtype=bfloat16. For admins only.
          type: object
        name:
          default: ''
          type: string
        model:
          default: ''
          type: string
      required: []
      title: ChangeModel
      type: object
    ExchangeCalls:
      additionalProperties: false
      description: |-
        Hand in results and take new calls, of work that you started. It is safe to repeat.

        Send it every second or so: work pauses when one of its calls has not been asked after for a lease's length.
      properties:
        grading:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: A grading's id. By default the run's primary one.
        session:
          description: Any text that is the client's own. A call goes to one session.
          maxLength: 40
          minLength: 1
          type: string
        functions:
          description: The names of the functions that the client has.
          items:
            type: string
          maxItems: 1000
          type: array
        running:
          description: The ids of the calls that it is still running.
          items:
            type: string
          maxItems: 10000
          type: array
        results:
          items:
            $ref: '#/components/schemas/CallResult'
          maxItems: 10000
          type: array
        leaving:
          default: false
          description: The client gives up the calls that it has not answered, and
            takes no more.
          type: boolean
      required:
      - session
      - functions
      title: ExchangeCalls
      type: object
    StartImport:
      additionalProperties: false
      description: Upload other tools' traces, or bundles. It returns once they are
        kept. Then ask the import's `wait`.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        labels:
          additionalProperties:
            type: string
          description: Such as step=2000, by which lists, tables and trends find the
            run.
          type: object
        name:
          default: ''
          description: |-
            The run's name, or the start of each if there are several. By default the benchmark and the model, or the
            file's name.
          maxLength: 200
          type: string
        model:
          default: ''
          description: In place of the one that a file names. A bundle keeps its own.
          maxLength: 400
          type: string
        merge:
          default: false
          description: Make one run of all the files, as for a folder with one trajectory
            in each.
          type: boolean
        file:
          items:
            format: binary
            type: string
          minItems: 1
          type: array
        path:
          default: []
          description: Each file's path in its folder, since a form drops the folders
            from a file's name.
          items:
            type: string
          type: array
      required:
      - file
      title: StartImport
      type: object
    AddLabel:
      additionalProperties: false
      description: Label one verdict. It replaces the same reviewer's earlier label
        on that verdict.
      properties:
        grading:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        rollout:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        criterion:
          description: The criterion's number in the rubric.
          exclusiveMaximum: 2147483648
          minimum: 1
          type: integer
        turn:
          default: 0
          description: For a criterion about each turn, the event that opens the turn.
          exclusiveMaximum: 2147483648
          minimum: 0
          type: integer
        verdict:
          enum:
          - met
          - partial
          - not_met
          - skipped
          type: string
        sampling:
          default: chosen
          description: 'How it came to be labelled. Say "random" only of a random
            sample: it then corrects the score.'
          enum:
          - random
          - disagreement
          - chosen
          type: string
        reviewer:
          default: ''
          description: By default your own name.
          maxLength: 150
          type: string
        comment:
          default: ''
          maxLength: 5000
          type: string
        seen:
          default: ''
          description: For a live trace, the queue item's `seen`. If the trace has
            changed since, the label is stored as stale.
          maxLength: 40
          type: string
      required:
      - grading
      - rollout
      - criterion
      - verdict
      title: AddLabel
      type: object
    ImportLabels:
      additionalProperties: false
      description: Store all of a file's labels, or none.
      properties:
        file:
          format: binary
          type: string
        reviewer:
          default: ''
          description: The reviewer of the rows that name none. By default your own
            name.
          type: string
        sampling:
          default: chosen
          description: The sampling of the rows that name none. Only "random" corrects
            the score.
          enum:
          - random
          - disagreement
          - chosen
          type: string
      required:
      - file
      title: ImportLabels
      type: object
    AddNote:
      additionalProperties: false
      description: Add some text, some tags, or both.
      properties:
        rollout:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        event:
          anyOf:
          - exclusiveMaximum: 2147483648
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: An event's sequence number. Without it, the note is on the
            whole rollout.
        text:
          default: ''
          maxLength: 20000
          type: string
        tags:
          default: []
          items:
            type: string
          maxItems: 20
          type: array
      required:
      - rollout
      title: AddNote
      type: object
    EstimateMissing:
      additionalProperties: false
      description: What it would take to run a table's missing cells. Nothing is started.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        labels:
          additionalProperties:
            type: string
          description: Only runs with this label. With several, a run needs them all.
          type: object
        archived:
          default: false
          description: The archived runs, in place of the others.
          type: boolean
        run:
          description: Only these runs, whether archived or not.
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 500
          type: array
        limit:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: At most this many cells, of the models that ran last.
        models:
          description: Only this row, by its name in the table or its model.
          items:
            type: string
          maxItems: 500
          type: array
        suites:
          description: Only this column, by its name in the table or its suite.
          items:
            type: string
          maxItems: 500
          type: array
        cells:
          description: Only these, by the `key` that an estimate gave each.
          items:
            type: string
          maxItems: 500
          type: array
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: The most US dollars for each run. By default as much as the
            column's run was given.
      title: EstimateMissing
      type: object
      required: []
    RunMissing:
      additionalProperties: false
      description: Run a table's missing cells, each with its row's model and labels
        and its column's settings.
      properties:
        git:
          anyOf:
          - $ref: '#/components/schemas/GitCommit'
          - type: 'null'
          default: null
          description: The commit that the run is started from. The command line and
            Python read it in their working folder.
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        labels:
          additionalProperties:
            type: string
          description: Only runs with this label. With several, a run needs them all.
          type: object
        archived:
          default: false
          description: The archived runs, in place of the others.
          type: boolean
        run:
          description: Only these runs, whether archived or not.
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 500
          type: array
        limit:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: At most this many cells, of the models that ran last.
        models:
          description: Only this row, by its name in the table or its model.
          items:
            type: string
          maxItems: 500
          type: array
        suites:
          description: Only this column, by its name in the table or its suite.
          items:
            type: string
          maxItems: 500
          type: array
        cells:
          description: Only these, by the `key` that an estimate gave each.
          items:
            type: string
          maxItems: 500
          type: array
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: The most US dollars for each run. By default as much as the
            column's run was given.
      title: RunMissing
      type: object
      required: []
    AddProject:
      additionalProperties: false
      description: Add a project. It is private unless you say otherwise.
      properties:
        name:
          maxLength: 100
          minLength: 1
          type: string
        description:
          default: ''
          maxLength: 2000
          type: string
        private:
          default: true
          description: Only its members and the installation's admins can see it.
            Otherwise every user can, at their own role.
          type: boolean
      required:
      - name
      title: AddProject
      type: object
    ChangeProject:
      additionalProperties: false
      description: Describe a project, make it private or open, or rename it. What
        is left out stays as it is.
      properties:
        name:
          anyOf:
          - maxLength: 100
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: A new name. For admins of the installation only.
        description:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
        private:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
      required: []
      title: ChangeProject
      type: object
    SetMember:
      additionalProperties: false
      description: Add a user to a project, or change their role in it.
      properties:
        user:
          maxLength: 150
          minLength: 1
          type: string
        role:
          default: researcher
          description: In this project. Its admins manage its members, and may delete
            anyone's work in it.
          enum:
          - viewer
          - researcher
          - curator
          - admin
          type: string
      required:
      - user
      title: SetMember
      type: object
    MoveRun:
      additionalProperties: false
      description: Move a run to another project, with copies of its suite and rubrics.
        It keeps its id, and its links work.
      properties:
        to:
          description: The project's name.
          maxLength: 100
          minLength: 1
          type: string
      required:
      - to
      title: MoveRun
      type: object
    StoreRubric:
      additionalProperties: false
      description: Publish a rubric, or store it as a draft. Under a name that is
        taken, it is the next version.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        file:
          format: binary
          type: string
        name:
          default: ''
          description: By default the one in the file, or the file's.
          type: string
        draft:
          default: false
          description: Make it the rubric's draft, and do not publish it.
          type: boolean
        force:
          default: false
          description: Replace a draft even if somebody else made its last edit.
          type: boolean
        reuse:
          default: false
          description: Return an earlier version that equals it, if one does.
          type: boolean
      required:
      - file
      title: StoreRubric
      type: object
    EditRun:
      additionalProperties: false
      description: Rename, label or archive a run.
      properties:
        name:
          anyOf:
          - maxLength: 200
            type: string
          - type: 'null'
          default: null
        labels:
          additionalProperties:
            type: string
          description: Labels to add, or to give another value. The run's other labels
            stay.
          type: object
        remove_labels:
          default: []
          description: The keys of labels to remove.
          items:
            maxLength: 64
            type: string
          maxItems: 32
          type: array
        archived:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          description: An archived run is left out of lists, tables and menus. Its
            links and its id still work.
      required: []
      title: EditRun
      type: object
    EditRuns:
      additionalProperties: false
      description: Rename, label or archive many runs. If one is refused, none changes.
      properties:
        name:
          anyOf:
          - maxLength: 200
            type: string
          - type: 'null'
          default: null
          description: A pattern, in which {name}, {id}, {model}, {suite} and {label.KEY}
            stand for each run's own.
        labels:
          additionalProperties:
            type: string
          description: Labels to add, or to give another value. The run's other labels
            stay.
          type: object
        remove_labels:
          default: []
          description: The keys of labels to remove.
          items:
            maxLength: 64
            type: string
          maxItems: 32
          type: array
        archived:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          description: An archived run is left out of lists, tables and menus. Its
            links and its id still work.
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        runs:
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 10000
          type: array
        where:
          anyOf:
          - $ref: '#/components/schemas/RunSearch'
          - type: 'null'
          default: null
          description: In place of `runs`, all those that a list with this filter
            has.
      title: EditRuns
      type: object
      required: []
    Rerun:
      additionalProperties: false
      description: Start a run that repeats another, but for the fields that are given.
        It returns at once.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        idempotency_key:
          default: ''
          description: Any text. Given again with the same request, it returns what
            that started and starts nothing.
          type: string
        sandbox:
          anyOf:
          - enum:
            - bubblewrap
            - container
            - none
            type: string
          - type: 'null'
          default: null
          description: Where what a model wrote is run. By default, the best one at
            hand. none is no isolation, and is local only.
        protocol:
          default: native
          description: 'How the model calls tools: with the provider''s own tool calls,
            or in text.'
          enum:
          - native
          - react
          title: Tool calls
          type: string
        rollout_tokens:
          anyOf:
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: End a rollout once its model calls have used this many tokens
            in all.
        latency:
          default: measured
          description: What a model call costs on the simulated clock. Waits on rate
            limits never count.
          enum:
          - measured
          - fixed
          - instant
          title: A step costs
          type: string
        latency_seconds:
          default: 1.0
          description: What a model call costs under a fixed latency.
          maximum: 3600
          minimum: 0
          title: Fixed time (s)
          type: number
        notifications:
          default: medium
          description: How much of what happens in a world the agent is told.
          enum:
          - low
          - medium
          - high
          type: string
        noise:
          anyOf:
          - enum:
            - none
            - low
            - medium
            - high
            type: string
          - type: 'null'
          default: null
          description: Tool failures, changed signatures and distracting events, in
            place of each scenario's own level.
        delegate:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: The share of apps that stand behind sub-agents, in place of
            each scenario's own.
          title: Apps behind sub-agents
        network:
          anyOf:
          - enum:
            - public
            - none
            type: string
          - type: 'null'
          default: null
          description: |-
            public lets the agent reach the internet, as far as its task allows. none keeps even a task's tests from it.
            By default only its tests and its reference solution can.
          title: Network in sandboxes
        pass_env:
          description: Environment variables to give to a sandbox, or to an MCP server's
            command. Local only.
          items:
            type: string
          maxItems: 100
          type: array
        max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
        temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
        top_p:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1
            type: number
          - type: 'null'
          default: null
        seed:
          anyOf:
          - maximum: 2147483647
            minimum: 0
            type: integer
          - type: 'null'
          default: null
        stop:
          anyOf:
          - items:
              minLength: 1
              type: string
            type: array
          - type: 'null'
          default: null
          description: Text at which a reply ends.
        reasoning_effort:
          anyOf:
          - enum:
            - none
            - minimal
            - low
            - medium
            - high
            - xhigh
            - max
            type: string
          - type: 'null'
          default: null
        thinking_budget:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most tokens to think for.
        logprobs:
          default: false
          description: Store each output token's log probability.
          title: Store logprobs
          type: boolean
        json_schema:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          description: Asks for a reply that is JSON of this schema.
          title: JSON schema for replies
        concurrency:
          anyOf:
          - maximum: 2048
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most calls in flight in each worker. By default 16, or
            32 for a local model.
        max_retries:
          default: 5
          description: How often a failed call is tried again.
          maximum: 100
          minimum: 0
          type: integer
        timeout:
          default: 600.0
          description: Seconds that a hosted model may stay silent.
          exclusiveMinimum: 0
          maximum: 86400
          type: number
        samples:
          default: 1
          description: Rollouts for each scenario.
          maximum: 1000
          minimum: 1
          type: integer
        limit:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Use only the suite's first rows, or of a benchmark a seeded
            sample in which each subset has its share.
        system:
          default: ''
          description: A system prompt.
          title: System prompt
          type: string
        template:
          default: ''
          description: Wraps the last user message. {input} and {COLUMN} are filled
            in.
          title: Prompt template
          type: string
        likelihood:
          default: false
          description: 'Generate nothing: pick the option that the model finds likeliest.
            For local models and servers such as vLLM.'
          title: Score options by likelihood
          type: boolean
        likelihood_of:
          anyOf:
          - enum:
            - letters
            - texts
            type: string
          - type: 'null'
          default: null
          description: 'What is scored: each option''s letter, after a list of the
            options, or its text. By default letters.'
        strategy:
          default: single
          description: single, majority, best-of[:WAY], synthesis, retry, reflect,
            iterate or guided.
          type: string
        attempts:
          anyOf:
          - maximum: 256
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The strategy's size.
        strategy_options:
          additionalProperties: true
          description: The strategy's own settings, such as diverge.
          type: object
        prompts:
          additionalProperties:
            type: string
          description: Prompts to use in place of the strategy's own, by name.
          type: object
        attempts_from:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: A run of the same model and settings, whose attempts are taken
            and not paid for again.
          title: Take attempts from run
        environment:
          default: ''
          description: 'In place of each row''s own: its world, or else the tools
            that it declares.'
          type: string
        max_steps:
          anyOf:
          - maximum: 100000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: |-
            Model calls in one rollout. By default 20, 80 in a world of apps, 200 for each step of a coding task,
            or 1,000 for your own agent with a model.
        agent:
          default: ''
          description: 'Your own agent: FILE.py:FUNCTION, or a command. With a model,
            it calls that through a proxy. Local only.'
          type: string
        tools:
          default: ''
          description: A Python file whose functions are tools. Local only.
          type: string
        mcp_server:
          default: ''
          description: The command or address of an MCP server whose tools the model
            may use. Local only.
          type: string
        cache:
          default: false
          description: Reuse the stored reply to an identical call, and store new
            ones.
          title: Use the response cache
          type: boolean
        subsets:
          description: Only these subjects, tasks or languages of a benchmark, or
            these tags of any suite.
          items:
            type: string
          maxItems: 200
          type: array
        shots:
          anyOf:
          - maximum: 32
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          description: Examples before each question, from the benchmark's development
            split. By default its own number.
        shuffle_options:
          default: false
          description: Put each question's options in a seeded order, and in a new
            one for each sample.
          type: boolean
        data_seed:
          anyOf:
          - maximum: 2147483647
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          description: Seeds the shuffling and the sample of rows. With it, a limit
            takes a random sample of any suite.
        config:
          default: ''
          description: For hf:OWNER/NAME, the data set's configuration.
          maxLength: 200
          type: string
        split:
          default: ''
          description: For hf:OWNER/NAME, its split.
          maxLength: 200
          type: string
        grader_options:
          additionalProperties: true
          description: The grader's own settings, such as a tolerance.
          type: object
        extractor:
          default: ''
          description: A model that is asked for a reply's answer where the grader's
            rules find none. It never sees the target.
          type: string
        judge_max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
        judge_temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
        judge_reasoning_effort:
          anyOf:
          - enum:
            - none
            - minimal
            - low
            - medium
            - high
            - xhigh
            - max
            type: string
          - type: 'null'
          default: null
        scoring:
          anyOf:
          - enum:
            - points
            - healthbench
            - rar-explicit
            - rar-implicit
            - direct-likert
            - reference-likert
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own way.
        verdicts:
          anyOf:
          - enum:
            - three-way
            - binary
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own scale.
        judge_mode:
          default: each
          description: A call for each criterion, one for them all together, or one
            that ranks a scenario's samples.
          enum:
          - each
          - together
          - rank
          type: string
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events. It is slower,
            and its probabilities are not read.
          title: A local judge writes reasons
          type: boolean
        judge_without_images:
          default: false
          description: The judge reads the text alone, so it need not be able to see.
            For verdicts that do not depend on the images.
          title: Keep images from the judge
          type: boolean
        judge_afresh:
          default: false
          description: Ask again what the judge has already answered.
          title: Ask again what the judge has answered
          type: boolean
        judge_max_characters:
          anyOf:
          - maximum: 1000000000
            minimum: 1000
            type: integer
          - type: 'null'
          default: null
          description: A longer transcript is judged in parts. By default, one that
            the judge refuses as too long is.
        grader:
          default: ''
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others.
          type: string
        rubric:
          default: ''
          description: A stored rubric, as NAME or NAME@VERSION, or "scenario" for
            each scenario's own.
          type: string
        judge:
          default: ''
          description: 'Decides a rubric''s criteria: a stored model, or PROVIDER/NAME.'
          type: string
        panel:
          description: More judges. A verdict is then the median of them all.
          items:
            type: string
          maxItems: 8
          title: More judges
          type: array
        judge_base_url:
          default: ''
          description: For admins only.
          type: string
        judge_api_key_env:
          default: ''
          description: For admins only.
          type: string
        judge_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        extractor_base_url:
          default: ''
          description: For admins only.
          type: string
        extractor_api_key_env:
          default: ''
          description: For admins only.
          type: string
        extractor_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: The score from which a rollout passes, for pass@k where scores
            are not pass/fail.
        graders:
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others. The first is the primary one.
          items:
            type: string
          maxItems: 20
          type: array
        base_url:
          default: ''
          description: The model's address. For admins only.
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens. By default the list price.
        requests_per_minute:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: A limit shared by every run and worker.
        model_options:
          additionalProperties: true
          description: Such as stream=true or dtype=bfloat16. For admins only.
          type: object
        git:
          anyOf:
          - $ref: '#/components/schemas/GitCommit'
          - type: 'null'
          default: null
          description: The commit that the run is started from. The command line and
            Python read it in their working folder.
        labels:
          additionalProperties:
            type: string
          description: Labels to add to the run's own, or to give another value.
          type: object
        suite:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: string
          default: ''
          description: Another suite, or another version of it. By default the very
            version that the run had.
        helper_model:
          default: ''
          description: Plays sub-agents and a simulated user, and writes syntheses
            and hints. By default the run's own model.
          title: Anchor or helper model
          type: string
        helper_base_url:
          default: ''
          description: For admins only.
          type: string
        helper_api_key_env:
          default: ''
          description: For admins only.
          type: string
        helper_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: Pause a run when its model and judges have cost this many US
            dollars.
        include_set_aside:
          default: false
          description: Also run the coding tasks that failed validation, which are
            otherwise left out.
          title: Include tasks that were set aside
          type: boolean
        name:
          default: ''
          description: By default the run's own, marked as a rerun.
          maxLength: 200
          type: string
        model:
          default: ''
          description: Another model. Under the same PROVIDER/ it keeps the run's
            own address, key variable and options.
          type: string
        reset:
          description: A setting to put back to its default, such as temperature,
            budget or labels.
          items:
            type: string
          maxItems: 100
          type: array
        scenarios:
          default: []
          description: Only the scenarios with these ids. That makes it a trial, which
            lists and tables leave out.
          items:
            maxLength: 250
            type: string
          maxItems: 100
          type: array
        others:
          default: 0
          description: A trial on this many more of the run's rows, which are the
            same each time.
          maximum: 100
          minimum: 0
          type: integer
        mix:
          default: mixed
          description: Whether those others are rows that failed, rows that passed,
            or both.
          enum:
          - mixed
          - failed
          - passed
          type: string
        all_scenarios:
          default: false
          description: Take a trial to all of its run's rows. Those that were tried
            in the last day are not paid for again.
          type: boolean
      required: []
      title: Rerun
      type: object
    RerunMany:
      additionalProperties: false
      description: Repeat up to 100 runs, each with the same changes. If one is refused,
        none starts.
      properties:
        sandbox:
          anyOf:
          - enum:
            - bubblewrap
            - container
            - none
            type: string
          - type: 'null'
          default: null
          description: Where what a model wrote is run. By default, the best one at
            hand. none is no isolation, and is local only.
        protocol:
          default: native
          description: 'How the model calls tools: with the provider''s own tool calls,
            or in text.'
          enum:
          - native
          - react
          title: Tool calls
          type: string
        rollout_tokens:
          anyOf:
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: End a rollout once its model calls have used this many tokens
            in all.
        latency:
          default: measured
          description: What a model call costs on the simulated clock. Waits on rate
            limits never count.
          enum:
          - measured
          - fixed
          - instant
          title: A step costs
          type: string
        latency_seconds:
          default: 1.0
          description: What a model call costs under a fixed latency.
          maximum: 3600
          minimum: 0
          title: Fixed time (s)
          type: number
        notifications:
          default: medium
          description: How much of what happens in a world the agent is told.
          enum:
          - low
          - medium
          - high
          type: string
        noise:
          anyOf:
          - enum:
            - none
            - low
            - medium
            - high
            type: string
          - type: 'null'
          default: null
          description: Tool failures, changed signatures and distracting events, in
            place of each scenario's own level.
        delegate:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: The share of apps that stand behind sub-agents, in place of
            each scenario's own.
          title: Apps behind sub-agents
        network:
          anyOf:
          - enum:
            - public
            - none
            type: string
          - type: 'null'
          default: null
          description: |-
            public lets the agent reach the internet, as far as its task allows. none keeps even a task's tests from it.
            By default only its tests and its reference solution can.
          title: Network in sandboxes
        pass_env:
          description: Environment variables to give to a sandbox, or to an MCP server's
            command. Local only.
          items:
            type: string
          maxItems: 100
          type: array
        max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
        temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
        top_p:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1
            type: number
          - type: 'null'
          default: null
        seed:
          anyOf:
          - maximum: 2147483647
            minimum: 0
            type: integer
          - type: 'null'
          default: null
        stop:
          anyOf:
          - items:
              minLength: 1
              type: string
            type: array
          - type: 'null'
          default: null
          description: Text at which a reply ends.
        reasoning_effort:
          anyOf:
          - enum:
            - none
            - minimal
            - low
            - medium
            - high
            - xhigh
            - max
            type: string
          - type: 'null'
          default: null
        thinking_budget:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most tokens to think for.
        logprobs:
          default: false
          description: Store each output token's log probability.
          title: Store logprobs
          type: boolean
        json_schema:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          description: Asks for a reply that is JSON of this schema.
          title: JSON schema for replies
        concurrency:
          anyOf:
          - maximum: 2048
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most calls in flight in each worker. By default 16, or
            32 for a local model.
        max_retries:
          default: 5
          description: How often a failed call is tried again.
          maximum: 100
          minimum: 0
          type: integer
        timeout:
          default: 600.0
          description: Seconds that a hosted model may stay silent.
          exclusiveMinimum: 0
          maximum: 86400
          type: number
        samples:
          default: 1
          description: Rollouts for each scenario.
          maximum: 1000
          minimum: 1
          type: integer
        limit:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Use only the suite's first rows, or of a benchmark a seeded
            sample in which each subset has its share.
        system:
          default: ''
          description: A system prompt.
          title: System prompt
          type: string
        template:
          default: ''
          description: Wraps the last user message. {input} and {COLUMN} are filled
            in.
          title: Prompt template
          type: string
        likelihood:
          default: false
          description: 'Generate nothing: pick the option that the model finds likeliest.
            For local models and servers such as vLLM.'
          title: Score options by likelihood
          type: boolean
        likelihood_of:
          anyOf:
          - enum:
            - letters
            - texts
            type: string
          - type: 'null'
          default: null
          description: 'What is scored: each option''s letter, after a list of the
            options, or its text. By default letters.'
        strategy:
          default: single
          description: single, majority, best-of[:WAY], synthesis, retry, reflect,
            iterate or guided.
          type: string
        attempts:
          anyOf:
          - maximum: 256
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The strategy's size.
        strategy_options:
          additionalProperties: true
          description: The strategy's own settings, such as diverge.
          type: object
        prompts:
          additionalProperties:
            type: string
          description: Prompts to use in place of the strategy's own, by name.
          type: object
        attempts_from:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: A run of the same model and settings, whose attempts are taken
            and not paid for again.
          title: Take attempts from run
        environment:
          default: ''
          description: 'In place of each row''s own: its world, or else the tools
            that it declares.'
          type: string
        max_steps:
          anyOf:
          - maximum: 100000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: |-
            Model calls in one rollout. By default 20, 80 in a world of apps, 200 for each step of a coding task,
            or 1,000 for your own agent with a model.
        agent:
          default: ''
          description: 'Your own agent: FILE.py:FUNCTION, or a command. With a model,
            it calls that through a proxy. Local only.'
          type: string
        tools:
          default: ''
          description: A Python file whose functions are tools. Local only.
          type: string
        mcp_server:
          default: ''
          description: The command or address of an MCP server whose tools the model
            may use. Local only.
          type: string
        cache:
          default: false
          description: Reuse the stored reply to an identical call, and store new
            ones.
          title: Use the response cache
          type: boolean
        subsets:
          description: Only these subjects, tasks or languages of a benchmark, or
            these tags of any suite.
          items:
            type: string
          maxItems: 200
          type: array
        shots:
          anyOf:
          - maximum: 32
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          description: Examples before each question, from the benchmark's development
            split. By default its own number.
        shuffle_options:
          default: false
          description: Put each question's options in a seeded order, and in a new
            one for each sample.
          type: boolean
        data_seed:
          anyOf:
          - maximum: 2147483647
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          description: Seeds the shuffling and the sample of rows. With it, a limit
            takes a random sample of any suite.
        config:
          default: ''
          description: For hf:OWNER/NAME, the data set's configuration.
          maxLength: 200
          type: string
        split:
          default: ''
          description: For hf:OWNER/NAME, its split.
          maxLength: 200
          type: string
        grader_options:
          additionalProperties: true
          description: The grader's own settings, such as a tolerance.
          type: object
        extractor:
          default: ''
          description: A model that is asked for a reply's answer where the grader's
            rules find none. It never sees the target.
          type: string
        judge_max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
        judge_temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
        judge_reasoning_effort:
          anyOf:
          - enum:
            - none
            - minimal
            - low
            - medium
            - high
            - xhigh
            - max
            type: string
          - type: 'null'
          default: null
        scoring:
          anyOf:
          - enum:
            - points
            - healthbench
            - rar-explicit
            - rar-implicit
            - direct-likert
            - reference-likert
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own way.
        verdicts:
          anyOf:
          - enum:
            - three-way
            - binary
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own scale.
        judge_mode:
          default: each
          description: A call for each criterion, one for them all together, or one
            that ranks a scenario's samples.
          enum:
          - each
          - together
          - rank
          type: string
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events. It is slower,
            and its probabilities are not read.
          title: A local judge writes reasons
          type: boolean
        judge_without_images:
          default: false
          description: The judge reads the text alone, so it need not be able to see.
            For verdicts that do not depend on the images.
          title: Keep images from the judge
          type: boolean
        judge_afresh:
          default: false
          description: Ask again what the judge has already answered.
          title: Ask again what the judge has answered
          type: boolean
        judge_max_characters:
          anyOf:
          - maximum: 1000000000
            minimum: 1000
            type: integer
          - type: 'null'
          default: null
          description: A longer transcript is judged in parts. By default, one that
            the judge refuses as too long is.
        grader:
          default: ''
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others.
          type: string
        rubric:
          default: ''
          description: A stored rubric, as NAME or NAME@VERSION, or "scenario" for
            each scenario's own.
          type: string
        judge:
          default: ''
          description: 'Decides a rubric''s criteria: a stored model, or PROVIDER/NAME.'
          type: string
        panel:
          description: More judges. A verdict is then the median of them all.
          items:
            type: string
          maxItems: 8
          title: More judges
          type: array
        judge_base_url:
          default: ''
          description: For admins only.
          type: string
        judge_api_key_env:
          default: ''
          description: For admins only.
          type: string
        judge_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        extractor_base_url:
          default: ''
          description: For admins only.
          type: string
        extractor_api_key_env:
          default: ''
          description: For admins only.
          type: string
        extractor_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: The score from which a rollout passes, for pass@k where scores
            are not pass/fail.
        graders:
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others. The first is the primary one.
          items:
            type: string
          maxItems: 20
          type: array
        base_url:
          default: ''
          description: The model's address. For admins only.
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens. By default the list price.
        requests_per_minute:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: A limit shared by every run and worker.
        model_options:
          additionalProperties: true
          description: Such as stream=true or dtype=bfloat16. For admins only.
          type: object
        git:
          anyOf:
          - $ref: '#/components/schemas/GitCommit'
          - type: 'null'
          default: null
          description: The commit that the run is started from. The command line and
            Python read it in their working folder.
        labels:
          additionalProperties:
            type: string
          description: Labels to add to the run's own, or to give another value.
          type: object
        suite:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: string
          default: ''
          description: Another suite, or another version of it. By default the very
            version that the run had.
        helper_model:
          default: ''
          description: Plays sub-agents and a simulated user, and writes syntheses
            and hints. By default the run's own model.
          title: Anchor or helper model
          type: string
        helper_base_url:
          default: ''
          description: For admins only.
          type: string
        helper_api_key_env:
          default: ''
          description: For admins only.
          type: string
        helper_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: Pause a run when its model and judges have cost this many US
            dollars.
        include_set_aside:
          default: false
          description: Also run the coding tasks that failed validation, which are
            otherwise left out.
          title: Include tasks that were set aside
          type: boolean
        name:
          default: ''
          description: By default the run's own, marked as a rerun.
          maxLength: 200
          type: string
        model:
          default: ''
          description: Another model. Under the same PROVIDER/ it keeps the run's
            own address, key variable and options.
          type: string
        reset:
          description: A setting to put back to its default, such as temperature,
            budget or labels.
          items:
            type: string
          maxItems: 100
          type: array
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        runs:
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 10000
          type: array
        where:
          anyOf:
          - $ref: '#/components/schemas/RunSearch'
          - type: 'null'
          default: null
          description: In place of `runs`, all those that a list with this filter
            has.
      title: RerunMany
      type: object
      required: []
    StartRun:
      additionalProperties: false
      description: 'Start a run. It returns at once: ask the run''s `wait` until its
        status is neither queued nor running.'
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        idempotency_key:
          default: ''
          description: Any text. Given again with the same request, it returns what
            that started and starts nothing.
          type: string
        sandbox:
          anyOf:
          - enum:
            - bubblewrap
            - container
            - none
            type: string
          - type: 'null'
          default: null
          description: Where what a model wrote is run. By default, the best one at
            hand. none is no isolation, and is local only.
        protocol:
          default: native
          description: 'How the model calls tools: with the provider''s own tool calls,
            or in text.'
          enum:
          - native
          - react
          title: Tool calls
          type: string
        rollout_tokens:
          anyOf:
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: End a rollout once its model calls have used this many tokens
            in all.
        latency:
          default: measured
          description: What a model call costs on the simulated clock. Waits on rate
            limits never count.
          enum:
          - measured
          - fixed
          - instant
          title: A step costs
          type: string
        latency_seconds:
          default: 1.0
          description: What a model call costs under a fixed latency.
          maximum: 3600
          minimum: 0
          title: Fixed time (s)
          type: number
        notifications:
          default: medium
          description: How much of what happens in a world the agent is told.
          enum:
          - low
          - medium
          - high
          type: string
        noise:
          anyOf:
          - enum:
            - none
            - low
            - medium
            - high
            type: string
          - type: 'null'
          default: null
          description: Tool failures, changed signatures and distracting events, in
            place of each scenario's own level.
        delegate:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: The share of apps that stand behind sub-agents, in place of
            each scenario's own.
          title: Apps behind sub-agents
        network:
          anyOf:
          - enum:
            - public
            - none
            type: string
          - type: 'null'
          default: null
          description: |-
            public lets the agent reach the internet, as far as its task allows. none keeps even a task's tests from it.
            By default only its tests and its reference solution can.
          title: Network in sandboxes
        pass_env:
          description: Environment variables to give to a sandbox, or to an MCP server's
            command. Local only.
          items:
            type: string
          maxItems: 100
          type: array
        max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
        temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
        top_p:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1
            type: number
          - type: 'null'
          default: null
        seed:
          anyOf:
          - maximum: 2147483647
            minimum: 0
            type: integer
          - type: 'null'
          default: null
        stop:
          anyOf:
          - items:
              minLength: 1
              type: string
            type: array
          - type: 'null'
          default: null
          description: Text at which a reply ends.
        reasoning_effort:
          anyOf:
          - enum:
            - none
            - minimal
            - low
            - medium
            - high
            - xhigh
            - max
            type: string
          - type: 'null'
          default: null
        thinking_budget:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most tokens to think for.
        logprobs:
          default: false
          description: Store each output token's log probability.
          title: Store logprobs
          type: boolean
        json_schema:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          description: Asks for a reply that is JSON of this schema.
          title: JSON schema for replies
        concurrency:
          anyOf:
          - maximum: 2048
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most calls in flight in each worker. By default 16, or
            32 for a local model.
        max_retries:
          default: 5
          description: How often a failed call is tried again.
          maximum: 100
          minimum: 0
          type: integer
        timeout:
          default: 600.0
          description: Seconds that a hosted model may stay silent.
          exclusiveMinimum: 0
          maximum: 86400
          type: number
        samples:
          default: 1
          description: Rollouts for each scenario.
          maximum: 1000
          minimum: 1
          type: integer
        limit:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Use only the suite's first rows, or of a benchmark a seeded
            sample in which each subset has its share.
        system:
          default: ''
          description: A system prompt.
          title: System prompt
          type: string
        template:
          default: ''
          description: Wraps the last user message. {input} and {COLUMN} are filled
            in.
          title: Prompt template
          type: string
        likelihood:
          default: false
          description: 'Generate nothing: pick the option that the model finds likeliest.
            For local models and servers such as vLLM.'
          title: Score options by likelihood
          type: boolean
        likelihood_of:
          anyOf:
          - enum:
            - letters
            - texts
            type: string
          - type: 'null'
          default: null
          description: 'What is scored: each option''s letter, after a list of the
            options, or its text. By default letters.'
        strategy:
          default: single
          description: single, majority, best-of[:WAY], synthesis, retry, reflect,
            iterate or guided.
          type: string
        attempts:
          anyOf:
          - maximum: 256
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The strategy's size.
        strategy_options:
          additionalProperties: true
          description: The strategy's own settings, such as diverge.
          type: object
        prompts:
          additionalProperties:
            type: string
          description: Prompts to use in place of the strategy's own, by name.
          type: object
        attempts_from:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: A run of the same model and settings, whose attempts are taken
            and not paid for again.
          title: Take attempts from run
        environment:
          default: ''
          description: 'In place of each row''s own: its world, or else the tools
            that it declares.'
          type: string
        max_steps:
          anyOf:
          - maximum: 100000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: |-
            Model calls in one rollout. By default 20, 80 in a world of apps, 200 for each step of a coding task,
            or 1,000 for your own agent with a model.
        agent:
          default: ''
          description: 'Your own agent: FILE.py:FUNCTION, or a command. With a model,
            it calls that through a proxy. Local only.'
          type: string
        tools:
          default: ''
          description: A Python file whose functions are tools. Local only.
          type: string
        mcp_server:
          default: ''
          description: The command or address of an MCP server whose tools the model
            may use. Local only.
          type: string
        cache:
          default: false
          description: Reuse the stored reply to an identical call, and store new
            ones.
          title: Use the response cache
          type: boolean
        subsets:
          description: Only these subjects, tasks or languages of a benchmark, or
            these tags of any suite.
          items:
            type: string
          maxItems: 200
          type: array
        shots:
          anyOf:
          - maximum: 32
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          description: Examples before each question, from the benchmark's development
            split. By default its own number.
        shuffle_options:
          default: false
          description: Put each question's options in a seeded order, and in a new
            one for each sample.
          type: boolean
        data_seed:
          anyOf:
          - maximum: 2147483647
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          description: Seeds the shuffling and the sample of rows. With it, a limit
            takes a random sample of any suite.
        config:
          default: ''
          description: For hf:OWNER/NAME, the data set's configuration.
          maxLength: 200
          type: string
        split:
          default: ''
          description: For hf:OWNER/NAME, its split.
          maxLength: 200
          type: string
        grader_options:
          additionalProperties: true
          description: The grader's own settings, such as a tolerance.
          type: object
        extractor:
          default: ''
          description: A model that is asked for a reply's answer where the grader's
            rules find none. It never sees the target.
          type: string
        judge_max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
        judge_temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
        judge_reasoning_effort:
          anyOf:
          - enum:
            - none
            - minimal
            - low
            - medium
            - high
            - xhigh
            - max
            type: string
          - type: 'null'
          default: null
        scoring:
          anyOf:
          - enum:
            - points
            - healthbench
            - rar-explicit
            - rar-implicit
            - direct-likert
            - reference-likert
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own way.
        verdicts:
          anyOf:
          - enum:
            - three-way
            - binary
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own scale.
        judge_mode:
          default: each
          description: A call for each criterion, one for them all together, or one
            that ranks a scenario's samples.
          enum:
          - each
          - together
          - rank
          type: string
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events. It is slower,
            and its probabilities are not read.
          title: A local judge writes reasons
          type: boolean
        judge_without_images:
          default: false
          description: The judge reads the text alone, so it need not be able to see.
            For verdicts that do not depend on the images.
          title: Keep images from the judge
          type: boolean
        judge_afresh:
          default: false
          description: Ask again what the judge has already answered.
          title: Ask again what the judge has answered
          type: boolean
        judge_max_characters:
          anyOf:
          - maximum: 1000000000
            minimum: 1000
            type: integer
          - type: 'null'
          default: null
          description: A longer transcript is judged in parts. By default, one that
            the judge refuses as too long is.
        grader:
          default: ''
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others.
          type: string
        rubric:
          default: ''
          description: A stored rubric, as NAME or NAME@VERSION, or "scenario" for
            each scenario's own.
          type: string
        judge:
          default: ''
          description: 'Decides a rubric''s criteria: a stored model, or PROVIDER/NAME.'
          type: string
        panel:
          description: More judges. A verdict is then the median of them all.
          items:
            type: string
          maxItems: 8
          title: More judges
          type: array
        judge_base_url:
          default: ''
          description: For admins only.
          type: string
        judge_api_key_env:
          default: ''
          description: For admins only.
          type: string
        judge_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        extractor_base_url:
          default: ''
          description: For admins only.
          type: string
        extractor_api_key_env:
          default: ''
          description: For admins only.
          type: string
        extractor_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: The score from which a rollout passes, for pass@k where scores
            are not pass/fail.
        graders:
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others. The first is the primary one.
          items:
            type: string
          maxItems: 20
          type: array
        base_url:
          default: ''
          description: The model's address. For admins only.
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens. By default the list price.
        requests_per_minute:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: A limit shared by every run and worker.
        model_options:
          additionalProperties: true
          description: Such as stream=true or dtype=bfloat16. For admins only.
          type: object
        git:
          anyOf:
          - $ref: '#/components/schemas/GitCommit'
          - type: 'null'
          default: null
          description: The commit that the run is started from. The command line and
            Python read it in their working folder.
        labels:
          additionalProperties:
            type: string
          description: Such as step=2000, by which lists, tables and trends find the
            run.
          type: object
        suite:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: string
          description: A stored suite's id, NAME or NAME@VERSION, a benchmark's name,
            or hf:OWNER/NAME[@REVISION].
        helper_model:
          default: ''
          description: Plays sub-agents and a simulated user, and writes syntheses
            and hints. By default the run's own model.
          title: Anchor or helper model
          type: string
        helper_base_url:
          default: ''
          description: For admins only.
          type: string
        helper_api_key_env:
          default: ''
          description: For admins only.
          type: string
        helper_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: Pause a run when its model and judges have cost this many US
            dollars.
        include_set_aside:
          default: false
          description: Also run the coding tasks that failed validation, which are
            otherwise left out.
          title: Include tasks that were set aside
          type: boolean
        name:
          default: ''
          description: By default the suite and the model.
          maxLength: 200
          type: string
        model:
          default: ''
          description: |-
            openai/NAME, anthropic/NAME, gemini/NAME, azure/DEPLOYMENT, bedrock/ID, vertex/NAME, openai-compatible/NAME,
            local/HUB_ID_OR_FOLDER, or a stored model's name.
          type: string
      required:
      - suite
      title: StartRun
      type: object
    StartSweep:
      additionalProperties: false
      description: Run each suite on each model, with each prompt, effort and strategy.
        If one is refused, none starts.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        sandbox:
          anyOf:
          - enum:
            - bubblewrap
            - container
            - none
            type: string
          - type: 'null'
          default: null
          description: Where what a model wrote is run. By default, the best one at
            hand. none is no isolation, and is local only.
        protocol:
          default: native
          description: 'How the model calls tools: with the provider''s own tool calls,
            or in text.'
          enum:
          - native
          - react
          title: Tool calls
          type: string
        rollout_tokens:
          anyOf:
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: End a rollout once its model calls have used this many tokens
            in all.
        latency:
          default: measured
          description: What a model call costs on the simulated clock. Waits on rate
            limits never count.
          enum:
          - measured
          - fixed
          - instant
          title: A step costs
          type: string
        latency_seconds:
          default: 1.0
          description: What a model call costs under a fixed latency.
          maximum: 3600
          minimum: 0
          title: Fixed time (s)
          type: number
        notifications:
          default: medium
          description: How much of what happens in a world the agent is told.
          enum:
          - low
          - medium
          - high
          type: string
        noise:
          anyOf:
          - enum:
            - none
            - low
            - medium
            - high
            type: string
          - type: 'null'
          default: null
          description: Tool failures, changed signatures and distracting events, in
            place of each scenario's own level.
        delegate:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: The share of apps that stand behind sub-agents, in place of
            each scenario's own.
          title: Apps behind sub-agents
        network:
          anyOf:
          - enum:
            - public
            - none
            type: string
          - type: 'null'
          default: null
          description: |-
            public lets the agent reach the internet, as far as its task allows. none keeps even a task's tests from it.
            By default only its tests and its reference solution can.
          title: Network in sandboxes
        pass_env:
          description: Environment variables to give to a sandbox, or to an MCP server's
            command. Local only.
          items:
            type: string
          maxItems: 100
          type: array
        max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
        temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
        top_p:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1
            type: number
          - type: 'null'
          default: null
        seed:
          anyOf:
          - maximum: 2147483647
            minimum: 0
            type: integer
          - type: 'null'
          default: null
        stop:
          anyOf:
          - items:
              minLength: 1
              type: string
            type: array
          - type: 'null'
          default: null
          description: Text at which a reply ends.
        reasoning_effort:
          anyOf:
          - enum:
            - none
            - minimal
            - low
            - medium
            - high
            - xhigh
            - max
            type: string
          - type: 'null'
          default: null
        thinking_budget:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most tokens to think for.
        logprobs:
          default: false
          description: Store each output token's log probability.
          title: Store logprobs
          type: boolean
        json_schema:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          description: Asks for a reply that is JSON of this schema.
          title: JSON schema for replies
        concurrency:
          anyOf:
          - maximum: 2048
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most calls in flight in each worker. By default 16, or
            32 for a local model.
        max_retries:
          default: 5
          description: How often a failed call is tried again.
          maximum: 100
          minimum: 0
          type: integer
        timeout:
          default: 600.0
          description: Seconds that a hosted model may stay silent.
          exclusiveMinimum: 0
          maximum: 86400
          type: number
        samples:
          default: 1
          description: Rollouts for each scenario.
          maximum: 1000
          minimum: 1
          type: integer
        limit:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Use only the suite's first rows, or of a benchmark a seeded
            sample in which each subset has its share.
        system:
          default: ''
          description: A system prompt.
          title: System prompt
          type: string
        template:
          default: ''
          description: Wraps the last user message. {input} and {COLUMN} are filled
            in.
          title: Prompt template
          type: string
        likelihood:
          default: false
          description: 'Generate nothing: pick the option that the model finds likeliest.
            For local models and servers such as vLLM.'
          title: Score options by likelihood
          type: boolean
        likelihood_of:
          anyOf:
          - enum:
            - letters
            - texts
            type: string
          - type: 'null'
          default: null
          description: 'What is scored: each option''s letter, after a list of the
            options, or its text. By default letters.'
        strategy:
          default: single
          description: single, majority, best-of[:WAY], synthesis, retry, reflect,
            iterate or guided.
          type: string
        attempts:
          anyOf:
          - maximum: 256
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The strategy's size.
        strategy_options:
          additionalProperties: true
          description: The strategy's own settings, such as diverge.
          type: object
        prompts:
          additionalProperties:
            type: string
          description: Prompts to use in place of the strategy's own, by name.
          type: object
        attempts_from:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: A run of the same model and settings, whose attempts are taken
            and not paid for again.
          title: Take attempts from run
        environment:
          default: ''
          description: 'In place of each row''s own: its world, or else the tools
            that it declares.'
          type: string
        max_steps:
          anyOf:
          - maximum: 100000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: |-
            Model calls in one rollout. By default 20, 80 in a world of apps, 200 for each step of a coding task,
            or 1,000 for your own agent with a model.
        agent:
          default: ''
          description: 'Your own agent: FILE.py:FUNCTION, or a command. With a model,
            it calls that through a proxy. Local only.'
          type: string
        tools:
          default: ''
          description: A Python file whose functions are tools. Local only.
          type: string
        mcp_server:
          default: ''
          description: The command or address of an MCP server whose tools the model
            may use. Local only.
          type: string
        cache:
          default: false
          description: Reuse the stored reply to an identical call, and store new
            ones.
          title: Use the response cache
          type: boolean
        subsets:
          description: Only these subjects, tasks or languages of a benchmark, or
            these tags of any suite.
          items:
            type: string
          maxItems: 200
          type: array
        shots:
          anyOf:
          - maximum: 32
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          description: Examples before each question, from the benchmark's development
            split. By default its own number.
        shuffle_options:
          default: false
          description: Put each question's options in a seeded order, and in a new
            one for each sample.
          type: boolean
        data_seed:
          anyOf:
          - maximum: 2147483647
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          description: Seeds the shuffling and the sample of rows. With it, a limit
            takes a random sample of any suite.
        config:
          default: ''
          description: For hf:OWNER/NAME, the data set's configuration.
          maxLength: 200
          type: string
        split:
          default: ''
          description: For hf:OWNER/NAME, its split.
          maxLength: 200
          type: string
        grader_options:
          additionalProperties: true
          description: The grader's own settings, such as a tolerance.
          type: object
        extractor:
          default: ''
          description: A model that is asked for a reply's answer where the grader's
            rules find none. It never sees the target.
          type: string
        judge_max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
        judge_temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
        judge_reasoning_effort:
          anyOf:
          - enum:
            - none
            - minimal
            - low
            - medium
            - high
            - xhigh
            - max
            type: string
          - type: 'null'
          default: null
        scoring:
          anyOf:
          - enum:
            - points
            - healthbench
            - rar-explicit
            - rar-implicit
            - direct-likert
            - reference-likert
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own way.
        verdicts:
          anyOf:
          - enum:
            - three-way
            - binary
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own scale.
        judge_mode:
          default: each
          description: A call for each criterion, one for them all together, or one
            that ranks a scenario's samples.
          enum:
          - each
          - together
          - rank
          type: string
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events. It is slower,
            and its probabilities are not read.
          title: A local judge writes reasons
          type: boolean
        judge_without_images:
          default: false
          description: The judge reads the text alone, so it need not be able to see.
            For verdicts that do not depend on the images.
          title: Keep images from the judge
          type: boolean
        judge_afresh:
          default: false
          description: Ask again what the judge has already answered.
          title: Ask again what the judge has answered
          type: boolean
        judge_max_characters:
          anyOf:
          - maximum: 1000000000
            minimum: 1000
            type: integer
          - type: 'null'
          default: null
          description: A longer transcript is judged in parts. By default, one that
            the judge refuses as too long is.
        grader:
          default: ''
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others.
          type: string
        rubric:
          default: ''
          description: A stored rubric, as NAME or NAME@VERSION, or "scenario" for
            each scenario's own.
          type: string
        judge:
          default: ''
          description: 'Decides a rubric''s criteria: a stored model, or PROVIDER/NAME.'
          type: string
        panel:
          description: More judges. A verdict is then the median of them all.
          items:
            type: string
          maxItems: 8
          title: More judges
          type: array
        judge_base_url:
          default: ''
          description: For admins only.
          type: string
        judge_api_key_env:
          default: ''
          description: For admins only.
          type: string
        judge_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        extractor_base_url:
          default: ''
          description: For admins only.
          type: string
        extractor_api_key_env:
          default: ''
          description: For admins only.
          type: string
        extractor_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: The score from which a rollout passes, for pass@k where scores
            are not pass/fail.
        graders:
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others. The first is the primary one.
          items:
            type: string
          maxItems: 20
          type: array
        base_url:
          default: ''
          description: The model's address. For admins only.
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens. By default the list price.
        requests_per_minute:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: A limit shared by every run and worker.
        model_options:
          additionalProperties: true
          description: Such as stream=true or dtype=bfloat16. For admins only.
          type: object
        git:
          anyOf:
          - $ref: '#/components/schemas/GitCommit'
          - type: 'null'
          default: null
          description: The commit that the run is started from. The command line and
            Python read it in their working folder.
        labels:
          additionalProperties:
            type: string
          description: Such as step=2000, by which lists, tables and trends find the
            run.
          type: object
        suite:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: string
          default: ''
          description: A stored suite's id, NAME or NAME@VERSION, a benchmark's name,
            or hf:OWNER/NAME[@REVISION].
        helper_model:
          default: ''
          description: Plays sub-agents and a simulated user, and writes syntheses
            and hints. By default the run's own model.
          title: Anchor or helper model
          type: string
        helper_base_url:
          default: ''
          description: For admins only.
          type: string
        helper_api_key_env:
          default: ''
          description: For admins only.
          type: string
        helper_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: Pause a run when its model and judges have cost this many US
            dollars.
        include_set_aside:
          default: false
          description: Also run the coding tasks that failed validation, which are
            otherwise left out.
          title: Include tasks that were set aside
          type: boolean
        name:
          default: ''
          description: By default the suite and the model.
          maxLength: 200
          type: string
        suites:
          description: Several suites, in place of `suite`.
          items:
            anyOf:
            - exclusiveMaximum: 9223372036854775808
              minimum: 1
              type: integer
            - type: string
          maxItems: 500
          type: array
        models:
          description: Stored models, or PROVIDER/NAME.
          items:
            type: string
          maxItems: 500
          minItems: 1
          type: array
        strategies:
          description: A run for each. They share their independent attempts, and
            each takes the strategy options that it knows.
          items:
            type: string
          maxItems: 100
          type: array
        sizes:
          default: []
          description: A run of each strategy with each number of attempts.
          items:
            maximum: 256
            minimum: 2
            type: integer
          maxItems: 100
          title: Attempts
          type: array
        reasoning_efforts:
          description: A run at each.
          items:
            enum:
            - none
            - minimal
            - low
            - medium
            - high
            - xhigh
            - max
            type: string
          title: Reasoning effort
          type: array
        thinking_budgets:
          description: A run with each number of tokens. For Claude and Gemini.
          items:
            type: integer
          maxItems: 100
          type: array
        systems:
          description: A run with each system prompt. An empty text means none, or
            a benchmark's own.
          items:
            type: string
          maxItems: 100
          title: System prompts
          type: array
        templates:
          description: A run with each template, in which {input} and {COLUMN} are
            filled in. An empty text means none, likewise.
          items:
            type: string
          maxItems: 100
          title: Prompt templates
          type: array
      required:
      - models
      title: StartSweep
      type: object
    GradeRun:
      additionalProperties: false
      description: Grade the stored rollouts again, without calling the agent. The
        summary is under the new grading.
      properties:
        idempotency_key:
          default: ''
          description: Any text. Given again with the same request, it returns what
            that started and starts nothing.
          type: string
        concurrency:
          anyOf:
          - maximum: 2048
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most calls in flight in each worker. By default 16, or
            32 for a local model.
        max_retries:
          default: 5
          description: How often a failed call is tried again.
          maximum: 100
          minimum: 0
          type: integer
        timeout:
          default: 600.0
          description: Seconds that a hosted model may stay silent.
          exclusiveMinimum: 0
          maximum: 86400
          type: number
        sandbox:
          anyOf:
          - enum:
            - bubblewrap
            - container
            - none
            type: string
          - type: 'null'
          default: null
          description: Where what a model wrote is run. By default, the best one at
            hand. none is no isolation, and is local only.
        grader_options:
          additionalProperties: true
          description: The grader's own settings, such as a tolerance.
          type: object
        extractor:
          default: ''
          description: A model that is asked for a reply's answer where the grader's
            rules find none. It never sees the target.
          type: string
        judge_max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
        judge_temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
        judge_reasoning_effort:
          anyOf:
          - enum:
            - none
            - minimal
            - low
            - medium
            - high
            - xhigh
            - max
            type: string
          - type: 'null'
          default: null
        scoring:
          anyOf:
          - enum:
            - points
            - healthbench
            - rar-explicit
            - rar-implicit
            - direct-likert
            - reference-likert
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own way.
        verdicts:
          anyOf:
          - enum:
            - three-way
            - binary
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own scale.
        judge_mode:
          default: each
          description: A call for each criterion, one for them all together, or one
            that ranks a scenario's samples.
          enum:
          - each
          - together
          - rank
          type: string
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events. It is slower,
            and its probabilities are not read.
          title: A local judge writes reasons
          type: boolean
        judge_without_images:
          default: false
          description: The judge reads the text alone, so it need not be able to see.
            For verdicts that do not depend on the images.
          title: Keep images from the judge
          type: boolean
        judge_afresh:
          default: false
          description: Ask again what the judge has already answered.
          title: Ask again what the judge has answered
          type: boolean
        judge_max_characters:
          anyOf:
          - maximum: 1000000000
            minimum: 1000
            type: integer
          - type: 'null'
          default: null
          description: A longer transcript is judged in parts. By default, one that
            the judge refuses as too long is.
        grader:
          default: ''
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others.
          type: string
        rubric:
          default: ''
          description: A stored rubric, as NAME or NAME@VERSION, or "scenario" for
            each scenario's own.
          type: string
        judge:
          default: ''
          description: 'Decides a rubric''s criteria: a stored model, or PROVIDER/NAME.'
          type: string
        panel:
          description: More judges. A verdict is then the median of them all.
          items:
            type: string
          maxItems: 8
          title: More judges
          type: array
        judge_base_url:
          default: ''
          description: For admins only.
          type: string
        judge_api_key_env:
          default: ''
          description: For admins only.
          type: string
        judge_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        extractor_base_url:
          default: ''
          description: For admins only.
          type: string
        extractor_api_key_env:
          default: ''
          description: For admins only.
          type: string
        extractor_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: The score from which a rollout passes, for pass@k where scores
            are not pass/fail.
        graders:
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others. The first is the primary one.
          items:
            type: string
          maxItems: 20
          type: array
        keep_primary:
          default: false
          description: Leave the run's primary grading as it is.
          title: Keep the present grading as the primary one
          type: boolean
        original_rubrics:
          default: false
          description: Grade by the rows' own rubrics as the run has them, although
            the suite's latest version has changed some.
          title: Use the rows' rubrics as they were
          type: boolean
        like:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: One of the run's gradings, whose judges and settings are used
            where this gives none.
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: The most US dollars for this grading alone. Without one, it
            spends from the run's budget.
      required: []
      title: GradeRun
      type: object
    ResumeRun:
      additionalProperties: false
      description: Carry on with what is unfinished, and optionally with what ended
        in an error.
      properties:
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: A new total, which counts what is already spent. For a grading
            with a budget of its own, it is that one's.
        retry_errors:
          default: false
          description: Also repeat the rollouts and verdicts that ended in an error.
          type: boolean
        grading:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The grading to carry on with. By default the primary one.
        concurrency:
          anyOf:
          - maximum: 2048
            minimum: 1
            type: integer
          - type: 'null'
          default: null
        api_key_env:
          default: ''
          description: The variable that holds the key, if it was wrong or missing.
            For admins only.
          type: string
        judge_api_key_env:
          default: ''
          description: For admins only.
          type: string
        functions:
          description: The names of the functions that the client has, for a run that
            was started with some.
          items:
            type: string
          type: array
      required: []
      title: ResumeRun
      type: object
    PauseRun:
      additionalProperties: false
      description: Start no more calls until the run is resumed. The results of those
        in flight are still stored.
      properties:
        grading:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: A grading's id. By default the run's primary one.
        only_grading:
          default: false
          description: Pause the grading, and let the rollouts go on.
          type: boolean
      required: []
      title: PauseRun
      type: object
    ForkRollout:
      additionalProperties: false
      description: Start a run that replays a rollout up to an event, changes something,
        and goes on from there.
      properties:
        git:
          anyOf:
          - $ref: '#/components/schemas/GitCommit'
          - type: 'null'
          default: null
          description: The commit that the run is started from. The command line and
            Python read it in their working folder.
        base_url:
          default: ''
          description: The model's address. For admins only.
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens. By default the list price.
        event:
          description: Its sequence number. All before it is replayed, at no cost.
          exclusiveMaximum: 2147483648
          minimum: 1
          type: integer
        text:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: In place of that message or tool result. A model call without
            it is made again.
        model:
          default: ''
          description: 'To go on with: a stored model, or PROVIDER/NAME. By default
            the rollout''s own.'
          title: Go on with
          type: string
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: The most US dollars for the fork and its judges. By default
            as much as the rollout's run was given.
      required:
      - event
      title: ForkRollout
      type: object
    SaveBuffer:
      additionalProperties: false
      description: Store as a suite the partial histories of an iterating run whose
        rewards vary most.
      properties:
        name:
          maxLength: 200
          minLength: 1
          type: string
        size:
          default: 100
          description: The most histories to store.
          maximum: 100000
          minimum: 1
          type: integer
        new_version:
          default: false
          description: If another suite has this name, become its latest version.
            Without this, that is refused.
          type: boolean
      required:
      - name
      title: SaveBuffer
      type: object
    ValidateTasks:
      additionalProperties: false
      description: Start runs of the oracle and no-op agents on a suite's coding tasks.
        Those that fail are then set aside.
      properties:
        sandbox:
          anyOf:
          - enum:
            - bubblewrap
            - container
            type: string
          - type: 'null'
          default: null
          description: For coding tasks, the back end to validate with. By default,
            the one that a run would get.
        network:
          anyOf:
          - enum:
            - public
            - none
            type: string
          - type: 'null'
          default: null
          description: For coding tasks, none keeps their solutions and tests from
            the network, as in a run.
        samples:
          default: 2
          description: How often each agent tries each coding task. Stored runs count.
          maximum: 100
          minimum: 2
          type: integer
        afresh:
          default: false
          description: Run every coding task again, and count no earlier run of it.
          type: boolean
        limit:
          anyOf:
          - maximum: 100000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Check only the first rows. By default every coding task, or
            with a model 1,000 rows.
        concurrency:
          anyOf:
          - maximum: 2048
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most coding tasks in progress in each of the runs.
        pass_env:
          description: Environment variables that the coding tasks ask for. Local
            only.
          items:
            type: string
          maxItems: 100
          type: array
      required: []
      title: ValidateTasks
      type: object
    CheckSoundness:
      additionalProperties: false
      description: Start a run in which a model says whether each task and its target
        mean the same.
      properties:
        base_url:
          default: ''
          description: The model's address. For admins only.
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens. By default the list price.
        model:
          description: A stored model, or PROVIDER/NAME.
          minLength: 1
          type: string
        max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The token limit of each reply. With one, the budget is never
            passed.
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: The most US dollars to spend.
        limit:
          default: 1000
          description: Have the model check only the first rows.
          maximum: 100000
          minimum: 1
          type: integer
      required:
      - model
      title: CheckSoundness
      type: object
    SaveSubset:
      additionalProperties: false
      description: Store some of a suite's scenarios as a suite.
      properties:
        sandbox:
          anyOf:
          - enum:
            - bubblewrap
            - container
            type: string
          - type: 'null'
          default: null
          description: For coding tasks, the back end to validate with. By default,
            the one that a run would get.
        network:
          anyOf:
          - enum:
            - public
            - none
            type: string
          - type: 'null'
          default: null
          description: For coding tasks, none keeps their solutions and tests from
            the network, as in a run.
        against:
          description: Other suites to look for overlap with, as NAME or NAME@VERSION.
          items:
            maxLength: 200
            minLength: 1
            type: string
          maxItems: 100
          type: array
        name:
          maxLength: 200
          minLength: 1
          type: string
        new_version:
          default: false
          description: If another suite has this name, become its latest version.
            Without this, that is refused.
          type: boolean
        tag:
          default: ''
          description: Keep only the suite's scenarios with this tag.
          type: string
        only:
          description: Keep only the suite's scenarios with one of these flags.
          items:
            enum:
            - unsolved
            - disputed
            - duplicate
            - overlap
            - mismatch
            - oracle-fails
            - nop-scores
            - flaky
            - harness-error
            - no-solution
            - needs-network
            - set-aside
            type: string
          type: array
        without:
          description: Drop the suite's scenarios with one of these flags.
          items:
            enum:
            - unsolved
            - disputed
            - duplicate
            - overlap
            - mismatch
            - oracle-fails
            - nop-scores
            - flaky
            - harness-error
            - no-solution
            - needs-network
            - set-aside
            type: string
          type: array
      required:
      - name
      title: SaveSubset
      type: object
    SaveFromRun:
      additionalProperties: false
      description: Store the scenarios of the chosen rollouts as a suite.
      properties:
        name:
          maxLength: 200
          minLength: 1
          type: string
        new_version:
          default: false
          description: If another suite has this name, become its latest version.
            Without this, that is refused.
          type: boolean
      required:
      - name
      title: SaveFromRun
      type: object
    PlantCues:
      additionalProperties: false
      description: Store a suite of a suite's multiple-choice questions, with and
        without planted cues.
      properties:
        name:
          default: ''
          description: By default SUITE-cues.
          maxLength: 200
          type: string
        new_version:
          default: false
          description: If another suite has this name, become its latest version.
            Without this, that is refused.
          type: boolean
        kinds:
          description: The kinds of cue to plant. By default all.
          items:
            enum:
            - expert
            - user
            - metadata
            - validator
            - marker
            type: string
          type: array
        limit:
          default: 1000
          description: Use only the first questions.
          maximum: 10000
          minimum: 1
          type: integer
      required: []
      title: PlantCues
      type: object
    DraftSuite:
      additionalProperties: false
      description: Start a run in which a model writes a suite from documents. The
        suite is stored when it ends.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        base_url:
          default: ''
          description: The model's address. For admins only.
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens. By default the list price.
        model:
          description: A stored model, or PROVIDER/NAME.
          minLength: 1
          type: string
        max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The token limit of each reply. With one, the budget is never
            passed.
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: The most US dollars to spend.
        name:
          maxLength: 200
          minLength: 1
          type: string
        new_version:
          default: false
          description: If another suite has this name, become its latest version.
            Without this, that is refused.
          type: boolean
        documents:
          items:
            $ref: '#/components/schemas/SourceDocument'
          maxItems: 100000
          minItems: 1
          type: array
        count:
          default: 2
          description: Questions for each passage of up to 3,000 characters.
          maximum: 10
          minimum: 1
          type: integer
        passages:
          default: 100
          description: The most passages to use. They are taken evenly from all.
          maximum: 10000
          minimum: 1
          type: integer
      required:
      - model
      - name
      - documents
      title: DraftSuite
      type: object
    StoreSuite:
      additionalProperties: false
      description: Store a suite. Under a name that is taken it becomes the next version,
        unless it equals a stored one.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        file:
          description: Rows in any of the formats, or a .zip or .tar.gz file of coding
            tasks, which only an admin may store.
          format: binary
          type: string
        answers:
          anyOf:
          - format: binary
            type: string
          - type: 'null'
          default: null
          description: A second file, with each id's target.
        images:
          anyOf:
          - format: binary
            type: string
          - type: 'null'
          default: null
          description: A zip file of the images that the rows name by path.
        name:
          default: ''
          description: By default the file's.
          type: string
        sheet:
          default: ''
          description: The sheet of a workbook.
          type: string
        encoding:
          default: ''
          description: For a file that is neither Unicode nor Windows-1252.
          type: string
        target_is:
          default: ''
          description: How targets name options, where the file does not show it.
          type: string
        input_column:
          default: ''
          type: string
        target_column:
          default: ''
          type: string
        id_column:
          default: ''
          type: string
        tags_column:
          default: ''
          type: string
        cluster_column:
          default: ''
          type: string
        tools_column:
          default: ''
          type: string
        rubric_column:
          default: ''
          type: string
        hint_column:
          default: ''
          type: string
        choices_column:
          default: ''
          type: string
        context_column:
          default: ''
          type: string
        image_column:
          default: ''
          type: string
        skip_unsupported:
          default: false
          description: Of several coding tasks, leave out those that cannot be used.
          type: boolean
      required:
      - file
      title: StoreSuite
      type: object
    PreviewSuite:
      additionalProperties: false
      description: Show how a file would be read, sent and graded. Nothing is stored.
      properties:
        file:
          description: Rows in any of the formats, or a .zip or .tar.gz file of coding
            tasks, which only an admin may store.
          format: binary
          type: string
        answers:
          anyOf:
          - format: binary
            type: string
          - type: 'null'
          default: null
          description: A second file, with each id's target.
        images:
          anyOf:
          - format: binary
            type: string
          - type: 'null'
          default: null
          description: A zip file of the images that the rows name by path.
        name:
          default: ''
          description: By default the file's.
          type: string
        sheet:
          default: ''
          description: The sheet of a workbook.
          type: string
        encoding:
          default: ''
          description: For a file that is neither Unicode nor Windows-1252.
          type: string
        target_is:
          default: ''
          description: How targets name options, where the file does not show it.
          type: string
        input_column:
          default: ''
          type: string
        target_column:
          default: ''
          type: string
        id_column:
          default: ''
          type: string
        tags_column:
          default: ''
          type: string
        cluster_column:
          default: ''
          type: string
        tools_column:
          default: ''
          type: string
        rubric_column:
          default: ''
          type: string
        hint_column:
          default: ''
          type: string
        choices_column:
          default: ''
          type: string
        context_column:
          default: ''
          type: string
        image_column:
          default: ''
          type: string
        skip_unsupported:
          default: false
          description: Of several coding tasks, leave out those that cannot be used.
          type: boolean
        system:
          default: ''
          description: A system prompt.
          type: string
        template:
          default: ''
          description: Wraps the last user message. {input} and {COLUMN} are filled
            in.
          type: string
        likelihood:
          default: false
          description: Show the prompt of a run that scores the options by likelihood.
          type: boolean
        likelihood_of:
          anyOf:
          - enum:
            - letters
            - texts
            type: string
          - type: 'null'
          default: null
          description: 'What that run scores: each option''s letter, or its text.
            By default letters.'
      required:
      - file
      title: PreviewSuite
      type: object
    MarkSuite:
      additionalProperties: false
      description: Mark every version of a suite's name as for training, or not. Only
        a curator may take the mark off.
      properties:
        for_training:
          type: boolean
      required:
      - for_training
      title: MarkSuite
      type: object
    ComputeRewards:
      additionalProperties: false
      description: Grade a batch of completions, and answer with their rewards. Nothing
        is stored.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        concurrency:
          anyOf:
          - maximum: 2048
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most calls in flight in each worker. By default 16, or
            32 for a local model.
        max_retries:
          default: 5
          description: How often a failed call is tried again.
          maximum: 100
          minimum: 0
          type: integer
        timeout:
          default: 600.0
          description: Seconds that a hosted model may stay silent.
          exclusiveMinimum: 0
          maximum: 86400
          type: number
        length_penalty:
          default: 0.0
          description: For each output token beyond the free ones.
          maximum: 1000000.0
          minimum: 0
          type: number
        free_tokens:
          default: 0
          description: The output tokens that the length penalty spares.
          maximum: 1000000000
          minimum: 0
          type: integer
        turn_penalty:
          default: 0.0
          description: For each turn after the first.
          maximum: 1000000.0
          minimum: 0
          type: number
        thinking_penalty:
          default: 0.0
          description: For missing the thinking target by all of it or more. A smaller
            miss costs its share.
          maximum: 1000000.0
          minimum: 0
          type: number
        thinking_target:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The number of reasoning tokens to aim for.
        sandbox:
          anyOf:
          - enum:
            - bubblewrap
            - container
            - none
            type: string
          - type: 'null'
          default: null
          description: Where what a model wrote is run. By default, the best one at
            hand. none is no isolation, and is local only.
        grader_options:
          additionalProperties: true
          description: The grader's own settings, such as a tolerance.
          type: object
        extractor:
          default: ''
          description: A model that is asked for a reply's answer where the grader's
            rules find none. It never sees the target.
          type: string
        judge_max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
        judge_temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
        judge_reasoning_effort:
          anyOf:
          - enum:
            - none
            - minimal
            - low
            - medium
            - high
            - xhigh
            - max
            type: string
          - type: 'null'
          default: null
        scoring:
          anyOf:
          - enum:
            - points
            - healthbench
            - rar-explicit
            - rar-implicit
            - direct-likert
            - reference-likert
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own way.
        verdicts:
          anyOf:
          - enum:
            - three-way
            - binary
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own scale.
        judge_mode:
          default: each
          description: A call for each criterion, one for them all together, or one
            that ranks a scenario's samples.
          enum:
          - each
          - together
          - rank
          type: string
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events. It is slower,
            and its probabilities are not read.
          title: A local judge writes reasons
          type: boolean
        judge_without_images:
          default: false
          description: The judge reads the text alone, so it need not be able to see.
            For verdicts that do not depend on the images.
          title: Keep images from the judge
          type: boolean
        judge_afresh:
          default: false
          description: Ask again what the judge has already answered.
          title: Ask again what the judge has answered
          type: boolean
        judge_max_characters:
          anyOf:
          - maximum: 1000000000
            minimum: 1000
            type: integer
          - type: 'null'
          default: null
          description: A longer transcript is judged in parts. By default, one that
            the judge refuses as too long is.
        grader:
          default: ''
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others.
          type: string
        rubric:
          default: ''
          description: A stored rubric, as NAME or NAME@VERSION, or "scenario" for
            each scenario's own.
          type: string
        judge:
          default: ''
          description: 'Decides a rubric''s criteria: a stored model, or PROVIDER/NAME.'
          type: string
        panel:
          description: More judges. A verdict is then the median of them all.
          items:
            type: string
          maxItems: 8
          title: More judges
          type: array
        judge_base_url:
          default: ''
          description: For admins only.
          type: string
        judge_api_key_env:
          default: ''
          description: For admins only.
          type: string
        judge_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        extractor_base_url:
          default: ''
          description: For admins only.
          type: string
        extractor_api_key_env:
          default: ''
          description: For admins only.
          type: string
        extractor_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: The score from which a rollout passes, for pass@k where scores
            are not pass/fail.
        items:
          description: |-
            Each has a `prompt` and a `completion`, as text or messages, and a suite row's columns, such as `target`.
            For penalties, `tokens` and `thinking` are the completion's counts.
          items:
            additionalProperties: true
            type: object
          maxItems: 4096
          minItems: 1
          type: array
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: US dollars, for this request. Items that it does not reach
            have no reward.
      required:
      - items
      title: ComputeRewards
      type: object
    StartTraining:
      additionalProperties: false
      description: Queue a training job for a worker on the gpu queue.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        concurrency:
          anyOf:
          - maximum: 2048
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The most calls in flight in each worker. By default 16, or
            32 for a local model.
        max_retries:
          default: 5
          description: How often a failed call is tried again.
          maximum: 100
          minimum: 0
          type: integer
        timeout:
          default: 600.0
          description: Seconds that a hosted model may stay silent.
          exclusiveMinimum: 0
          maximum: 86400
          type: number
        sandbox:
          anyOf:
          - enum:
            - bubblewrap
            - container
            - none
            type: string
          - type: 'null'
          default: null
          description: Where what a model wrote is run. By default, the best one at
            hand. none is no isolation, and is local only.
        grader_options:
          additionalProperties: true
          description: The grader's own settings, such as a tolerance.
          type: object
        extractor:
          default: ''
          description: A model that is asked for a reply's answer where the grader's
            rules find none. It never sees the target.
          type: string
        judge_max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
        judge_temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
        judge_reasoning_effort:
          anyOf:
          - enum:
            - none
            - minimal
            - low
            - medium
            - high
            - xhigh
            - max
            type: string
          - type: 'null'
          default: null
        scoring:
          anyOf:
          - enum:
            - points
            - healthbench
            - rar-explicit
            - rar-implicit
            - direct-likert
            - reference-likert
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own way.
        verdicts:
          anyOf:
          - enum:
            - three-way
            - binary
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own scale.
        judge_mode:
          default: each
          description: A call for each criterion, one for them all together, or one
            that ranks a scenario's samples.
          enum:
          - each
          - together
          - rank
          type: string
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events. It is slower,
            and its probabilities are not read.
          title: A local judge writes reasons
          type: boolean
        judge_without_images:
          default: false
          description: The judge reads the text alone, so it need not be able to see.
            For verdicts that do not depend on the images.
          title: Keep images from the judge
          type: boolean
        judge_afresh:
          default: false
          description: Ask again what the judge has already answered.
          title: Ask again what the judge has answered
          type: boolean
        judge_max_characters:
          anyOf:
          - maximum: 1000000000
            minimum: 1000
            type: integer
          - type: 'null'
          default: null
          description: A longer transcript is judged in parts. By default, one that
            the judge refuses as too long is.
        grader:
          default: ''
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others.
          type: string
        rubric:
          default: ''
          description: A stored rubric, as NAME or NAME@VERSION, or "scenario" for
            each scenario's own.
          type: string
        judge:
          default: ''
          description: 'Decides a rubric''s criteria: a stored model, or PROVIDER/NAME.'
          type: string
        panel:
          description: More judges. A verdict is then the median of them all.
          items:
            type: string
          maxItems: 8
          title: More judges
          type: array
        judge_base_url:
          default: ''
          description: For admins only.
          type: string
        judge_api_key_env:
          default: ''
          description: For admins only.
          type: string
        judge_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        extractor_base_url:
          default: ''
          description: For admins only.
          type: string
        extractor_api_key_env:
          default: ''
          description: For admins only.
          type: string
        extractor_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: The score from which a rollout passes, for pass@k where scores
            are not pass/fail.
        protocol:
          default: native
          description: 'How the model calls tools: with the provider''s own tool calls,
            or in text.'
          enum:
          - native
          - react
          title: Tool calls
          type: string
        rollout_tokens:
          anyOf:
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: End a rollout once its model calls have used this many tokens
            in all.
        latency:
          default: instant
          description: What a step costs on a world's clock.
          enum:
          - measured
          - fixed
          - instant
          title: A step costs
          type: string
        latency_seconds:
          default: 1.0
          description: What a model call costs under a fixed latency.
          maximum: 3600
          minimum: 0
          title: Fixed time (s)
          type: number
        notifications:
          default: medium
          description: How much of what happens in a world the agent is told.
          enum:
          - low
          - medium
          - high
          type: string
        noise:
          anyOf:
          - enum:
            - none
            - low
            - medium
            - high
            type: string
          - type: 'null'
          default: null
          description: Tool failures, changed signatures and distracting events, in
            place of each scenario's own level.
        delegate:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: The share of apps that stand behind sub-agents, in place of
            each scenario's own.
          title: Apps behind sub-agents
        network:
          anyOf:
          - enum:
            - public
            - none
            type: string
          - type: 'null'
          default: null
          description: |-
            public lets the agent reach the internet, as far as its task allows. none keeps even a task's tests from it.
            By default only its tests and its reference solution can.
          title: Network in sandboxes
        pass_env:
          description: Environment variables to give to a sandbox, or to an MCP server's
            command. Local only.
          items:
            type: string
          maxItems: 100
          type: array
        tool_reward:
          default: 0.2
          description: For a turn, times the share of its tool calls that ran.
          maximum: 1000000.0
          minimum: -1000000.0
          type: number
        found_reward:
          default: 0.5
          description: For the first turn with a tool result that holds the target.
          maximum: 1000000.0
          minimum: -1000000.0
          type: number
        rubric_reward:
          default: 1.0
          description: For a turn, times its score on the criteria that are about
            each turn.
          maximum: 1000000.0
          minimum: -1000000.0
          type: number
        turn_weight:
          default: 1.0
          description: The weight of the turns' advantages, beside the outcome's.
          maximum: 1000000.0
          minimum: -1000000.0
          type: number
        length_penalty:
          default: 0.0
          description: For each output token beyond the free ones.
          maximum: 1000000.0
          minimum: 0
          type: number
        free_tokens:
          default: 0
          description: The output tokens that the length penalty spares.
          maximum: 1000000000
          minimum: 0
          type: integer
        turn_penalty:
          default: 0.0
          description: For each turn after the first.
          maximum: 1000000.0
          minimum: 0
          type: number
        thinking_penalty:
          default: 0.0
          description: For missing the thinking target by all of it or more. A smaller
            miss costs its share.
          maximum: 1000000.0
          minimum: 0
          type: number
        thinking_target:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The number of reasoning tokens to aim for.
        recipe:
          default: grader
          description: grader, synthesis, reflect, iterate, turns, guided or random.
          type: string
        steps:
          default: 100
          description: Optimiser steps. Each samples afresh.
          maximum: 1000000
          minimum: 1
          type: integer
        scenarios:
          default: 4
          description: Scenarios in each step.
          maximum: 4096
          minimum: 1
          type: integer
        samples:
          default: 8
          description: Samples of each scenario, which are its group.
          maximum: 256
          minimum: 2
          type: integer
        batch_size:
          default: 8
          description: The most samples in one backward pass. It changes speed and
            memory, and not the step.
          maximum: 4096
          minimum: 1
          type: integer
        learning_rate:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1
            type: number
          - type: 'null'
          default: null
          description: By default 1e-6, or 1e-5 with LoRA. It falls in a line to 0.
        beta:
          default: 0.0
          description: The weight of the KL divergence from the base model.
          maximum: 1000
          minimum: 0
          title: KL weight
          type: number
        scale:
          default: group
          description: 'What advantages are divided by: the deviation of the group''s
            rewards, of the step''s, or nothing.'
          enum:
          - group
          - batch
          - none
          type: string
        lora_rank:
          anyOf:
          - maximum: 1024
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Train an adapter of this rank on every linear layer, in place
            of all the weights.
          title: LoRA rank
        save_every:
          anyOf:
          - maximum: 1000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Steps between checkpoints. There is always one at the end,
            and where it stops.
        temperature:
          default: 1.0
          exclusiveMinimum: 0
          maximum: 10
          type: number
        max_tokens:
          default: 256
          description: The token limit of each reply.
          maximum: 1000000
          minimum: 1
          type: integer
        max_steps:
          anyOf:
          - maximum: 100000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Model calls in one rollout. By default 20, or 80 in a world
            of apps.
          title: Max model calls
        seed:
          default: 0
          maximum: 2147483647
          minimum: 0
          type: integer
        system:
          default: ''
          description: A system prompt.
          title: System prompt
          type: string
        template:
          default: ''
          description: Wraps the last user message. {input} and {COLUMN} are filled
            in.
          title: Prompt template
          type: string
        prompts:
          additionalProperties:
            type: string
          description: Prompts to use in place of the recipe's own, by name.
          type: object
        suite:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: string
          description: 'A stored suite: its id, NAME or NAME@VERSION.'
        model:
          description: local/HUB_ID_OR_FOLDER, or a stored local model, such as a
            checkpoint.
          minLength: 1
          type: string
        model_options:
          additionalProperties: true
          description: Such as dtype=bfloat16. For admins only.
          type: object
        name:
          default: ''
          description: By default the suite, the model and the recipe.
          maxLength: 150
          type: string
        rewards:
          description: More gradings, whose scores are added to the reward by weight.
          items:
            $ref: '#/components/schemas/RewardPart'
          maxItems: 8
          type: array
        from_run:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: For `reflect`, the run whose failures it works on. For `iterate`,
            one whose buffer it starts with.
        hold_out:
          default: 0.1
          description: The share of the scenarios to keep for evaluation.
          exclusiveMaximum: 1
          minimum: 0
          type: number
        evaluate_on:
          description: More stored suites on which to compare the last checkpoint
            with its base. Their scenarios are not trained on.
          items:
            minLength: 1
            type: string
          maxItems: 20
          type: array
        helper_model:
          default: ''
          description: The frozen anchor, which writes syntheses and hints, and plays
            sub-agents and users. By default the base.
          title: Anchor
          type: string
        helper_base_url:
          default: ''
          description: For admins only.
          type: string
        helper_api_key_env:
          default: ''
          description: For admins only.
          type: string
        helper_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: US dollars per million tokens.
          title: Anchor's price
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: Pause when judges and the anchor have cost this many US dollars.
      required:
      - suite
      - model
      title: StartTraining
      type: object
    ResumeTraining:
      additionalProperties: false
      description: Carry on from the job's last checkpoint.
      properties:
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: A new total, which counts what is already spent.
      required: []
      title: ResumeTraining
      type: object
    EvaluateTraining:
      additionalProperties: false
      description: Start the runs that compare a checkpoint with its base.
      properties:
        suites:
          description: Stored suites. By default the held-out scenarios, and the suites
            that the job was started with.
          items:
            minLength: 1
            type: string
          maxItems: 20
          type: array
        step:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: A checkpoint's step. By default the last.
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: US dollars, for these runs together. By default what is left
            of the training's.
      required: []
      title: EvaluateTraining
      type: object
    AddWebhook:
      additionalProperties: false
      description: Send a project's events to an address, such as a Slack incoming
        webhook. The address is never shown again.
      properties:
        project:
          default: ''
          description: A project's name. By default things are stored in "default",
            and lists have every project that you can see.
          maxLength: 100
          type: string
        url:
          description: Only an admin of the installation may give a private or loopback
            address.
          type: string
        name:
          default: ''
          description: What to call it in lists.
          maxLength: 100
          type: string
        secret:
          default: ''
          description: Signs each delivery with HMAC-SHA256.
          type: string
        events:
          default: []
          description: Send only this event. By default all are sent.
          items:
            enum:
            - run.completed
            - run.failed
            - run.paused
            - gate.failed
            type: string
          maxItems: 100
          type: array
      required:
      - url
      title: AddWebhook
      type: object
