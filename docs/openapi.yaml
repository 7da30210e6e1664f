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
      description: Failure modes and scanners' findings, run by run.
      parameters:
      - in: query
        name: run
        schema:
          type: array
          items:
            type: integer
        required: true
      - in: query
        name: taxonomy
        schema:
          type: string
        description: A rubric's name, or "grader".
      tags:
      - audits
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditsAcrossRuns'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/cache/:
    delete:
      operationId: cache_destroy
      description: Empty the response cache. Admins only.
      tags:
      - cache
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Cleared'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/compare/:
    get:
      operationId: compare_retrieve
      description: The paired difference between two runs, on the scenarios that both
        have scored.
      parameters:
      - in: query
        name: base
        schema:
          type: integer
        required: true
      - in: query
        name: candidate
        schema:
          type: integer
        required: true
      - in: query
        name: grading
        schema:
          type: array
          items:
            type: integer
        description: Gradings of either run to read in place of its primary one.
      tags:
      - compare
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/events/:
    get:
      operationId: events_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: query
        name: find
        schema:
          type: string
        description: 'With `rollout`: those that have this text, in any letter case.'
      - in: query
        name: kind
        schema:
          type: string
          enum:
          - error
          - message
          - model_call
          - notification
          - span
          - tool_call
          - world
        description: |-
          * `message` - message
          * `model_call` - model_call
          * `tool_call` - tool_call
          * `world` - world
          * `notification` - notification
          * `error` - error
          * `span` - span
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: rollout
        schema:
          type: integer
      - in: query
        name: run
        schema:
          type: integer
      - in: query
        name: seq
        schema:
          type: integer
      - in: query
        name: set_aside
        schema:
          type: integer
        description: The events of an interrupted start, by its number. Left out by
          default.
      tags:
      - events
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedEventList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/events/{id}/:
    get:
      operationId: events_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - events
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Event'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/events/{id}/input/:
    get:
      operationId: events_input_retrieve
      description: Every message that a model call was given.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - events
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Input'
          description: ''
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
    get:
      operationId: imports_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - imports
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedImportList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: imports_create
      description: Upload other tools' traces, or bundles. It returns once they are
        kept. Then ask the import's `wait`.
      tags:
      - imports
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UploadRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Import'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/imports/{id}/:
    get:
      operationId: imports_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - imports
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Import'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/imports/{id}/wait/:
    get:
      operationId: imports_wait_retrieve
      description: The import, as soon as it is neither queued nor running, or when
        the time is up.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      - in: query
        name: timeout
        schema:
          type: integer
        description: 'Seconds to wait at most: by default 30, and no more than 60.'
      tags:
      - imports
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Import'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/labels/:
    get:
      operationId: labels_list
      description: People's verdicts, against which a judge is checked.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: query
        name: grading
        schema:
          type: integer
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: reviewer
        schema:
          type: string
      - in: query
        name: rollout
        schema:
          type: integer
      - in: query
        name: run
        schema:
          type: integer
      - in: query
        name: stale
        schema:
          type: boolean
      tags:
      - labels
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedLabelList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: labels_create
      description: It replaces the same reviewer's earlier label on the same verdict.
      tags:
      - labels
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewLabelRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Label'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/labels/export/:
    get:
      operationId: labels_export_retrieve
      description: People's verdicts, against which a judge is checked.
      parameters:
      - in: query
        name: grading
        schema:
          type: integer
        required: true
      tags:
      - labels
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            text/csv:
              schema:
                type: string
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/labels/import/:
    post:
      operationId: labels_import_create
      description: All of a file's labels, or none.
      parameters:
      - in: query
        name: grading
        schema:
          type: integer
        required: true
      tags:
      - labels
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/LabelFileRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LabelsImported'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/labels/next/:
    get:
      operationId: labels_next_retrieve
      description: What to label next, without the judge's verdict. Its rollout is
        held for this reviewer.
      parameters:
      - in: query
        name: by
        schema:
          type: string
          enum:
          - disagreement
          - random
      - in: query
        name: grading
        schema:
          type: integer
        required: true
      - in: query
        name: overlap
        schema:
          type: boolean
        description: Also give what other reviewers have labelled or have open, to
          measure how far people agree.
      - in: query
        name: reviewer
        schema:
          type: string
        description: By default your own name.
      tags:
      - labels
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NextToReview'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/labels/sheet/:
    get:
      operationId: labels_sheet_retrieve
      description: A blank sheet to label offline.
      parameters:
      - in: query
        name: by
        schema:
          type: string
          enum:
          - disagreement
          - random
      - in: query
        name: grading
        schema:
          type: integer
        required: true
      - in: query
        name: overlap
        schema:
          type: boolean
        description: Also give what other reviewers have labelled or have open, to
          measure how far people agree.
      - in: query
        name: reviewer
        schema:
          type: string
        description: By default your own name.
      - in: query
        name: rollouts
        schema:
          type: integer
      tags:
      - labels
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            text/csv:
              schema:
                type: string
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/labels/{id}/:
    get:
      operationId: labels_retrieve
      description: People's verdicts, against which a judge is checked.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - labels
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Label'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: labels_destroy
      description: Your own, or as an admin anyone's.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - labels
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/leaderboard/:
    get:
      operationId: leaderboard_retrieve
      description: 'Runs by score: which can be told apart, and what they cost.'
      parameters:
      - in: query
        name: grading
        schema:
          type: array
          items:
            type: integer
        description: To read in place of their runs' primary ones.
      - in: query
        name: run
        schema:
          type: array
          items:
            type: integer
        required: true
      - in: query
        name: spend
        schema:
          type: number
          format: double
        description: What a rollout may cost, for comparing strategies.
      - in: query
        name: within
        schema:
          type: number
          format: double
      tags:
      - leaderboard
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Leaderboard'
          description: ''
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
  /api/v1/rewards/:
    post:
      operationId: rewards_create
      description: Grade a batch of completions, and answer with their rewards. Nothing
        is stored.
      tags:
      - rewards
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RewardRequestRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rewards'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rollouts/:
    get:
      operationId: rollouts_list
      description: In suite order, without their text.
      parameters:
      - in: query
        name: below
        schema:
          type: number
          format: double
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: query
        name: ended
        schema:
          type: string
        description: 'Why it ended: its stop reason, "error" or "unknown".'
      - in: query
        name: error
        schema:
          type: boolean
        description: Whether it, or any of its steps, failed.
      - in: query
        name: finding
        schema:
          type: string
        description: The scanner of this name found something in it, or with "*" any
          did.
      - in: query
        name: grading
        schema:
          type: integer
        description: A grading's id. By default the run's primary one.
      - in: query
        name: least
        schema:
          type: number
          format: double
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: max_score
        schema:
          type: number
          format: double
      - in: query
        name: measure
        schema:
          type: string
          enum:
          - cost
          - latency
          - tokens
        description: What `least` and `below` bound.
      - in: query
        name: min_score
        schema:
          type: number
          format: double
      - in: query
        name: missed
        schema:
          type: integer
        description: It lost points on the criterion with this id.
      - in: query
        name: mistake
        schema:
          type: string
      - in: query
        name: mode
        schema:
          type: integer
        description: It was sorted into the failure mode with this id.
      - in: query
        name: note
        schema:
          type: string
        description: It has a note with this tag, or with "*" any note.
      - in: query
        name: outcome
        schema:
          type: string
          enum:
          - error
          - failed
          - passed
          - unscored
      - in: query
        name: q
        schema:
          type: string
        description: A scenario's id, or text in the start of the input or the output.
      - in: query
        name: run
        schema:
          type: integer
      - in: query
        name: scenario
        schema:
          type: string
        description: The suite row's own id.
      - in: query
        name: status
        schema:
          type: string
          enum:
          - cancelled
          - completed
          - error
          - queued
          - running
        description: |-
          * `queued` - Queued
          * `running` - Running
          * `completed` - Completed
          * `error` - Error
          * `cancelled` - Cancelled
      - in: query
        name: tag
        schema:
          type: string
      - in: query
        name: tool
        schema:
          type: string
        description: It called this tool.
      - in: query
        name: tool_error
        schema:
          type: string
        description: A call of this tool failed.
      tags:
      - rollouts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRolloutList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rollouts/{id}/:
    get:
      operationId: rollouts_retrieve
      parameters:
      - in: query
        name: grading
        schema:
          type: integer
        description: A grading's id. By default the run's primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rollouts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RolloutDetail'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rollouts/{id}/credit/:
    get:
      operationId: rollouts_credit_retrieve
      description: Its advantage in its scenario's group, and that of each of its
        turns.
      parameters:
      - in: query
        name: found_reward
        schema:
          type: number
          format: double
        description: For the first turn with a tool result that holds the target.
      - in: query
        name: free_tokens
        schema:
          type: integer
      - in: query
        name: grading
        schema:
          type: integer
        description: The grading that says what passes, and by default gives the reward.
          By default the primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      - in: query
        name: length_penalty
        schema:
          type: number
          format: double
        description: For each output token beyond the free ones.
      - in: query
        name: rubric_reward
        schema:
          type: number
          format: double
        description: For a turn, times its score on the criteria that are about each
          turn.
      - in: query
        name: scale
        schema:
          type: string
          enum:
          - batch
          - group
          - none
        description: 'What advantages are divided by: the deviation of the group''s
          rewards, of the run''s, or nothing.'
      - in: query
        name: thinking_penalty
        schema:
          type: number
          format: double
        description: For missing the thinking target by all of it or more. A smaller
          miss costs its share.
      - in: query
        name: thinking_target
        schema:
          type: integer
        description: Reasoning tokens.
      - in: query
        name: tool_reward
        schema:
          type: number
          format: double
        description: For a turn, times the share of its tool calls that ran.
      - in: query
        name: turn_penalty
        schema:
          type: number
          format: double
        description: For each turn after the first.
      - in: query
        name: turn_weight
        schema:
          type: number
          format: double
        description: Of the turns' advantages, beside the outcome's.
      - in: query
        name: weights
        schema:
          type: string
        description: Such as 31:1,32:0.5, which makes the reward of the gradings with
          those ids, by weight.
      tags:
      - rollouts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Credit'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rollouts/{id}/diff/:
    get:
      operationId: rollouts_diff_retrieve
      description: Its steps beside another's. By default the other is one of the
        same scenario that went the other way.
      parameters:
      - in: query
        name: grading
        schema:
          type: integer
        description: A grading's id. By default the run's primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      - in: query
        name: other
        schema:
          type: integer
      tags:
      - rollouts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Diff'
          description: ''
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
      description: The apps' states after an event, and what it changed. Without one,
        at the end, and all that changed.
      parameters:
      - in: query
        name: app
        schema:
          type: string
      - in: query
        name: event
        schema:
          type: integer
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rollouts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/State'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rollouts/{id}/steps/:
    get:
      operationId: rollouts_steps_retrieve
      description: Under a strategy, the tree of its attempts and other steps.
      parameters:
      - in: query
        name: grading
        schema:
          type: integer
        description: A grading's id. By default the run's primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rollouts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Steps'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rollouts/{id}/world/:
    get:
      operationId: rollouts_world_retrieve
      description: In a world of apps, the event graph, with what the oracle verifier
        made of each event.
      parameters:
      - in: query
        name: grading
        schema:
          type: integer
        description: A grading's id. By default the run's primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rollouts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Graph'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/:
    get:
      operationId: rubrics_list
      description: Versions of rubrics.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: name
        schema:
          type: string
      - in: query
        name: status
        schema:
          type: string
          enum:
          - draft
          - published
          - retired
        description: |-
          * `draft` - Draft
          * `published` - Published
          * `retired` - Retired
      tags:
      - rubrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRubricList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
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
  /api/v1/rubrics/draft/:
    post:
      operationId: rubrics_draft_create
      description: Have a model write criteria. They are in the rubric's draft when
        the run that this returns is completed.
      tags:
      - rubrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewDraftRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/find/:
    get:
      operationId: rubrics_find_retrieve
      description: Versions of rubrics.
      parameters:
      - in: query
        name: reference
        schema:
          type: string
        description: NAME, NAME@2 or NAME@draft.
        required: true
      tags:
      - rubrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rubric'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/:
    get:
      operationId: rubrics_retrieve
      description: Versions of rubrics.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rubrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rubric'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: rubrics_destroy
      description: Discard a draft.
      parameters:
      - in: query
        name: force
        schema:
          type: boolean
        description: Replace or discard the draft even if somebody else made its last
          edit.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rubrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/diff/:
    get:
      operationId: rubrics_diff_retrieve
      description: Versions of rubrics.
      parameters:
      - in: query
        name: before
        schema:
          type: integer
        description: A version's id. By default the one before it.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rubrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RubricDiff'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/export/:
    get:
      operationId: rubrics_export_retrieve
      description: Versions of rubrics.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rubrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/yaml:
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
  /api/v1/rubrics/{id}/health/:
    get:
      operationId: rubrics_health_retrieve
      description: 'For each criterion: how often it is met, whether it separates
        or repeats, and its agreement with people.'
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rubrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RubricHealth'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/history/:
    get:
      operationId: rubrics_history_retrieve
      description: Who changed what, in every version, newest first.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rubrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RubricHistory'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/preview/:
    get:
      operationId: rubrics_preview_retrieve
      description: Post to try a draft on the runs that earlier versions graded. Then
        get it until it is over.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rubrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RubricPreview'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: rubrics_preview_create
      description: Post to try a draft on the runs that earlier versions graded. Then
        get it until it is over.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rubrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewPreviewRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RubricPreview'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/publish/:
    post:
      operationId: rubrics_publish_create
      description: A draft, or a retired version again.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rubrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rubric'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/rubrics/{id}/retire/:
    post:
      operationId: rubrics_retire_create
      description: No new grading can use it. Those that have stay.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rubrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rubric'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/:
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
      - name: name
        in: query
        required: false
        schema:
          default: ''
          type: string
      - name: training
        in: query
        required: false
        schema:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          type: integer
        description: A training job, for its evaluations and its steps, which are
          otherwise left out.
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
    get:
      operationId: runs_audit_retrieve
      description: What the run's audit has found so far.
      parameters:
      - in: query
        name: grading
        schema:
          type: integer
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      - in: query
        name: limit
        schema:
          type: integer
        description: The most findings to list for each scanner.
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Audit'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: runs_audit_create
      description: Start an audit, or carry one on. With an empty body it does all
        that is free.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewAuditRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditProgress'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/audit/estimate/:
    post:
      operationId: runs_audit_estimate_create
      description: What that audit would cost. Nothing is started.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewAuditRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditEstimate'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/audit/progress/:
    get:
      operationId: runs_audit_progress_retrieve
      parameters:
      - in: query
        name: grading
        schema:
          type: integer
        description: A grading's id. By default the run's primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditProgress'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/breakdown/:
    get:
      operationId: runs_breakdown_retrieve
      description: Scores by tag, distributions, tools, and why rollouts ended.
      parameters:
      - in: query
        name: grading
        schema:
          type: integer
        description: A grading's id. By default the run's primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Breakdown'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/buffer/:
    post:
      operationId: runs_buffer_create
      description: 'Of a run that iterated: store the histories with the most varied
        rewards as a suite.'
      parameters:
      - in: query
        name: grading
        schema:
          type: integer
        description: A grading's id. By default the run's primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewBufferRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suite'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/calibration/:
    get:
      operationId: runs_calibration_retrieve
      description: How far its judge agrees with people, over every run that the judge
        graded by this rubric version.
      parameters:
      - in: query
        name: criterion
        schema:
          type: integer
        description: An id.
      - in: query
        name: grading
        schema:
          type: integer
        description: A grading's id. By default the run's primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      - in: query
        name: sampling
        schema:
          type: string
          enum:
          - random
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Calibration'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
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
      description: 'Under a rubric: scores by axis, the criteria that lose most points,
        and worst-of-k.'
      parameters:
      - in: query
        name: grading
        schema:
          type: integer
        description: A grading's id. By default the run's primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CriteriaReport'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/export/:
    get:
      operationId: runs_export_retrieve
      description: Training data comes with the header EvalHub-Export, which counts
        in JSON what it holds and leaves out.
      parameters:
      - in: query
        name: against
        schema:
          type: array
          items:
            type: string
        description: Suites to decontaminate against.
      - in: query
        name: below
        schema:
          type: number
          format: double
      - in: query
        name: dedupe
        schema:
          type: boolean
        description: Leave out a scenario that repeats an earlier one, and a reply
          that repeats another.
      - in: query
        name: ended
        schema:
          type: string
        description: 'Why it ended: its stop reason, "error" or "unknown".'
      - in: query
        name: error
        schema:
          type: boolean
        description: Whether it, or any of its steps, failed.
      - in: query
        name: finding
        schema:
          type: string
        description: The scanner of this name found something in it, or with "*" any
          did.
      - in: query
        name: format
        schema:
          type: string
        description: 'rollouts, csv or bundle. For training: sft, preference, grpo
          or failures.'
        required: true
      - in: query
        name: free_tokens
        schema:
          type: integer
      - in: query
        name: grading
        schema:
          type: integer
        description: The grading that says what passes, and by default gives the reward.
          By default the primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      - in: query
        name: least
        schema:
          type: number
          format: double
      - in: query
        name: length_penalty
        schema:
          type: number
          format: double
        description: For each output token beyond the free ones.
      - in: query
        name: max_difficulty
        schema:
          type: number
          format: double
      - in: query
        name: max_score
        schema:
          type: number
          format: double
      - in: query
        name: max_tokens
        schema:
          type: integer
      - in: query
        name: measure
        schema:
          type: string
          enum:
          - cost
          - latency
          - tokens
        description: What `least` and `below` bound.
      - in: query
        name: min_difficulty
        schema:
          type: number
          format: double
        description: A scenario's difficulty is the share of its scored rollouts that
          failed.
      - in: query
        name: min_score
        schema:
          type: number
          format: double
      - in: query
        name: min_tokens
        schema:
          type: integer
        description: Of a rollout's output.
      - in: query
        name: missed
        schema:
          type: integer
        description: It lost points on the criterion with this id.
      - in: query
        name: mistake
        schema:
          type: string
      - in: query
        name: mixed
        schema:
          type: boolean
        description: Only scenarios whose rewards differ.
      - in: query
        name: mode
        schema:
          type: integer
        description: It was sorted into the failure mode with this id.
      - in: query
        name: note
        schema:
          type: string
        description: It has a note with this tag, or with "*" any note.
      - in: query
        name: outcome
        schema:
          type: string
          enum:
          - error
          - failed
          - passed
          - unscored
      - in: query
        name: per_scenario
        schema:
          type: integer
        description: The most samples of each scenario, or under `preference`, pairs.
      - in: query
        name: q
        schema:
          type: string
        description: A scenario's id, or text in the start of the input or the output.
      - in: query
        name: scenario
        schema:
          type: string
        description: The suite row's own id.
      - in: query
        name: sort
        schema:
          type: string
        description: 'For rollouts and csv, in place of suite order: id, or score,
          tokens, cost, latency, which a minus sign turns to highest first, as in
          -cost.'
      - in: query
        name: tag
        schema:
          type: string
      - in: query
        name: thinking_penalty
        schema:
          type: number
          format: double
        description: For missing the thinking target by all of it or more. A smaller
          miss costs its share.
      - in: query
        name: thinking_target
        schema:
          type: integer
        description: Reasoning tokens.
      - in: query
        name: tool
        schema:
          type: string
        description: It called this tool.
      - in: query
        name: tool_error
        schema:
          type: string
        description: A call of this tool failed.
      - in: query
        name: turn_penalty
        schema:
          type: number
          format: double
        description: For each turn after the first.
      - in: query
        name: weights
        schema:
          type: string
        description: Such as 31:1,32:0.5, which makes the reward of the gradings with
          those ids, by weight.
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/x-ndjson:
              schema:
                type: string
            text/csv:
              schema:
                type: string
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/gate/:
    get:
      operationId: runs_gate_retrieve
      description: Pass, fail or inconclusive. The status is 200 for all three, and
        nothing is stored.
      parameters:
      - in: query
        name: baseline
        schema:
          type: integer
        description: A run's id.
      - in: query
        name: fail_on
        schema:
          type: array
          items:
            type: string
        description: 'Findings to fail on: any, probes, or a scanner''s name.'
      - in: query
        name: format
        schema:
          type: string
          enum:
          - json
          - junit
          - markdown
      - in: query
        name: grading
        schema:
          type: array
          items:
            type: integer
        description: Gradings of either run to read in place of its primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      - in: query
        name: max_drop
        schema:
          type: number
          format: double
        description: 'On the score''s own scale: 0.02 is two points.'
      - in: query
        name: max_findings
        schema:
          type: integer
        description: How many of those may pass. By default 0.
      - in: query
        name: max_unscored
        schema:
          type: number
          format: double
        description: A share of the rollouts. By default 0.02.
      - in: query
        name: min_score
        schema:
          type: number
          format: double
        description: Give this, `baseline` or `fail_on`.
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Gate'
            application/xml:
              schema:
                type: string
            text/markdown:
              schema:
                type: string
          description: ''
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
      description: Each scenario's rewards and GRPO advantages, and the groups that
        teach nothing.
      parameters:
      - in: query
        name: found_reward
        schema:
          type: number
          format: double
        description: For the first turn with a tool result that holds the target.
      - in: query
        name: free_tokens
        schema:
          type: integer
      - in: query
        name: grading
        schema:
          type: integer
        description: The grading that says what passes, and by default gives the reward.
          By default the primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      - in: query
        name: kind
        schema:
          type: string
          enum:
          - all_equal
          - all_fail
          - all_pass
          - teaches
          - too_few
        description: List only these groups.
      - in: query
        name: length_penalty
        schema:
          type: number
          format: double
        description: For each output token beyond the free ones.
      - in: query
        name: limit
        schema:
          type: integer
      - in: query
        name: offset
        schema:
          type: integer
      - in: query
        name: rubric_reward
        schema:
          type: number
          format: double
        description: For a turn, times its score on the criteria that are about each
          turn.
      - in: query
        name: scale
        schema:
          type: string
          enum:
          - batch
          - group
          - none
        description: 'What advantages are divided by: the deviation of the group''s
          rewards, of the run''s, or nothing.'
      - in: query
        name: thinking_penalty
        schema:
          type: number
          format: double
        description: For missing the thinking target by all of it or more. A smaller
          miss costs its share.
      - in: query
        name: thinking_target
        schema:
          type: integer
        description: Reasoning tokens.
      - in: query
        name: tool_reward
        schema:
          type: number
          format: double
        description: For a turn, times the share of its tool calls that ran.
      - in: query
        name: turn_penalty
        schema:
          type: number
          format: double
        description: For each turn after the first.
      - in: query
        name: turn_weight
        schema:
          type: number
          format: double
        description: Of the turns' advantages, beside the outcome's.
      - in: query
        name: weights
        schema:
          type: string
        description: Such as 31:1,32:0.5, which makes the reward of the gradings with
          those ids, by weight.
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Signal'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/strategy/:
    get:
      operationId: runs_strategy_retrieve
      description: Its score by the number of attempts, and what its strategy did.
      parameters:
      - in: query
        name: grading
        schema:
          type: integer
        description: A grading's id. By default the run's primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - runs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StrategyReport'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/suite/:
    post:
      operationId: runs_suite_create
      description: Store the scenarios of the chosen rollouts as a suite.
      parameters:
      - in: query
        name: below
        schema:
          type: number
          format: double
      - in: query
        name: ended
        schema:
          type: string
        description: 'Why it ended: its stop reason, "error" or "unknown".'
      - in: query
        name: error
        schema:
          type: boolean
        description: Whether it, or any of its steps, failed.
      - in: query
        name: finding
        schema:
          type: string
        description: The scanner of this name found something in it, or with "*" any
          did.
      - in: query
        name: grading
        schema:
          type: integer
        description: A grading's id. By default the run's primary one.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      - in: query
        name: least
        schema:
          type: number
          format: double
      - in: query
        name: max_score
        schema:
          type: number
          format: double
      - in: query
        name: measure
        schema:
          type: string
          enum:
          - cost
          - latency
          - tokens
        description: What `least` and `below` bound.
      - in: query
        name: min_score
        schema:
          type: number
          format: double
      - in: query
        name: missed
        schema:
          type: integer
        description: It lost points on the criterion with this id.
      - in: query
        name: mistake
        schema:
          type: string
      - in: query
        name: mode
        schema:
          type: integer
        description: It was sorted into the failure mode with this id.
      - in: query
        name: note
        schema:
          type: string
        description: It has a note with this tag, or with "*" any note.
      - in: query
        name: outcome
        schema:
          type: string
          enum:
          - error
          - failed
          - passed
          - unscored
      - in: query
        name: q
        schema:
          type: string
        description: A scenario's id, or text in the start of the input or the output.
      - in: query
        name: scenario
        schema:
          type: string
        description: The suite row's own id.
      - in: query
        name: tag
        schema:
          type: string
      - in: query
        name: tool
        schema:
          type: string
        description: It called this tool.
      - in: query
        name: tool_error
        schema:
          type: string
        description: A call of this tool failed.
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSuiteRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suite'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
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
      description: The rollouts that have these words in one of their steps or notes,
        newest first.
      parameters:
      - in: query
        name: actor
        schema:
          type: string
        description: 'Whose steps to look in: agent (with its sub-agents), user, tools,
          system, or not-system for all but prompts.'
      - in: query
        name: before
        schema:
          type: integer
        description: The `next_before` of the page before.
      - in: query
        name: below
        schema:
          type: number
          format: double
      - in: query
        name: ended
        schema:
          type: string
        description: 'Why it ended: its stop reason, "error" or "unknown".'
      - in: query
        name: error
        schema:
          type: boolean
        description: Whether it, or any of its steps, failed.
      - in: query
        name: finding
        schema:
          type: string
        description: The scanner of this name found something in it, or with "*" any
          did.
      - in: query
        name: least
        schema:
          type: number
          format: double
      - in: query
        name: limit
        schema:
          type: integer
      - in: query
        name: max_score
        schema:
          type: number
          format: double
      - in: query
        name: measure
        schema:
          type: string
          enum:
          - cost
          - latency
          - tokens
        description: What `least` and `below` bound.
      - in: query
        name: min_score
        schema:
          type: number
          format: double
      - in: query
        name: missed
        schema:
          type: integer
        description: It lost points on the criterion with this id.
      - in: query
        name: mistake
        schema:
          type: string
      - in: query
        name: mode
        schema:
          type: integer
        description: It was sorted into the failure mode with this id.
      - in: query
        name: model
        schema:
          type: string
        description: A part of the model's name.
      - in: query
        name: note
        schema:
          type: string
        description: It has a note with this tag, or with "*" any note.
      - in: query
        name: outcome
        schema:
          type: string
          enum:
          - error
          - failed
          - passed
          - unscored
      - in: query
        name: q
        schema:
          type: string
        description: Words that one step or note has all of. Quotes make a phrase,
          and a star at the end of a word a prefix.
      - in: query
        name: run
        schema:
          type: string
        description: A run's id or name.
      - in: query
        name: scenario
        schema:
          type: string
        description: The suite row's own id.
      - in: query
        name: tag
        schema:
          type: string
      - in: query
        name: tool
        schema:
          type: string
        description: It called this tool.
      - in: query
        name: tool_error
        schema:
          type: string
        description: A call of this tool failed.
      tags:
      - search
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SearchResult'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/status/:
    get:
      operationId: status_retrieve
      description: The health of the database, the broker and the workers, and the
        depth of each queue.
      tags:
      - status
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
          description: ''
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
      description: Start a run in which a model writes a suite from documents. The
        suite is stored when it ends.
      tags:
      - suites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewQuestionsRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/find/:
    get:
      operationId: suites_find_retrieve
      description: 'The suite that a name stands for. A packaged suite is stored on
        first use. Least role: viewer.'
      tags:
      - suites
      parameters:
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
          application/json:
            schema:
              $ref: '#/components/schemas/MarkSuite'
        required: true
  /api/v1/suites/{id}/check/:
    post:
      operationId: suites_check_create
      description: Start a run in which a model says whether each task and its target
        mean the same.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - suites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSoundnessCheckRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/{id}/cues/:
    post:
      operationId: suites_cues_create
      description: Store a suite of its multiple-choice questions, with and without
        planted cues.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - suites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewCuesRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suite'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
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
      description: Store some of its scenarios as a suite.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - suites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSubsetRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suite'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/{id}/validation/:
    get:
      operationId: suites_validation_retrieve
      description: Scenarios that are unsolved, disputed, repeated, in another suite,
        or at odds with their targets.
      parameters:
      - in: query
        name: against
        schema:
          type: array
          items:
            type: string
        description: Other suites' names, for overlap.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - suites
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SuiteValidation'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sweeps/:
    post:
      operationId: sweeps_create
      description: 'Start a run for each model at each level of reasoning, with each
        strategy. If one is refused, none starts. Least role: researcher.'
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
  /api/v1/taxonomies/:
    post:
      operationId: taxonomies_create
      description: Start a run in which a model proposes failure modes. They become
        a draft rubric.
      tags:
      - taxonomies
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewTaxonomyRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tokens/:
    get:
      operationId: tokens_list
      description: Your own API tokens, or everyone's if you are an admin. Deleting
        one revokes it.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: name
        schema:
          type: string
      tags:
      - tokens
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTokenList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: tokens_create
      description: Your own API tokens, or everyone's if you are an admin. Deleting
        one revokes it.
      tags:
      - tokens
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewTokenRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Secret'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tokens/{id}/:
    delete:
      operationId: tokens_destroy
      description: Your own API tokens, or everyone's if you are an admin. Deleting
        one revokes it.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - tokens
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/trainings/:
    get:
      operationId: trainings_list
      description: Newest first.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - trainings
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTrainingSummaryList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: trainings_create
      description: Queue a training job for a worker on the gpu queue.
      tags:
      - trainings
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewTrainingRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingReport'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/trainings/{id}/:
    get:
      operationId: trainings_retrieve
      description: With its curves, and its checkpoints' evaluations.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - trainings
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingReport'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: trainings_destroy
      description: With its steps and checkpoints. Researchers may delete their own,
        and admins any.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - trainings
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/trainings/{id}/cancel/:
    post:
      operationId: trainings_cancel_create
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - trainings
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingReport'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/trainings/{id}/evaluate/:
    post:
      operationId: trainings_evaluate_create
      description: Start the runs that compare a checkpoint with its base.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - trainings
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewEvaluationRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingReport'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/trainings/{id}/resume/:
    post:
      operationId: trainings_resume_create
      description: Carry on from its last checkpoint.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - trainings
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TrainingResumptionRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingReport'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/users/:
    get:
      operationId: users_list
      description: Admins only.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: name
        schema:
          type: string
      - in: query
        name: role
        schema:
          type: string
          enum:
          - admin
          - curator
          - researcher
          - viewer
        description: |-
          A viewer reads. A researcher also adds suites and runs. A curator also edits rubrics. An admin also manages models, users and tokens.

          * `viewer` - Viewer
          * `researcher` - Researcher
          * `curator` - Curator
          * `admin` - Admin
      tags:
      - users
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedUserList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: users_create
      description: Admins only.
      tags:
      - users
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewUserRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/User'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/users/{id}/link/:
    post:
      operationId: users_link_create
      description: Admins only.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - users
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Link'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/verdicts/:
    get:
      operationId: verdicts_list
      description: One for each rollout under a grader, and one for each criterion
        under a rubric. People's are under `labels`.
      parameters:
      - in: query
        name: criterion
        schema:
          type: integer
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: query
        name: grading
        schema:
          type: integer
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: rollout
        schema:
          type: integer
      - in: query
        name: run
        schema:
          type: integer
      - in: query
        name: status
        schema:
          type: string
          enum:
          - error
          - ok
        description: |-
          * `ok` - Ok
          * `error` - Error
      tags:
      - verdicts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedVerdictList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/verdicts/{id}/:
    get:
      operationId: verdicts_retrieve
      description: One for each rollout under a grader, and one for each criterion
        under a rubric. People's are under `labels`.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - verdicts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Verdict'
          description: ''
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
  schemas:
    AboutEnum:
      enum:
      - trajectory
      - answer
      - turn
      type: string
      description: |-
        * `trajectory` - trajectory
        * `answer` - answer
        * `turn` - turn
    Attempt:
      type: object
      properties:
        id:
          type: integer
          description: It is a rollout, with events of its own.
        url:
          type: string
        step:
          type: integer
        role:
          type: string
          description: Such as attempt, synthesis, reflection, retry, revision or
            hinted.
        after:
          type: array
          items:
            type: integer
          description: The steps that it follows from.
        chosen:
          type: boolean
        reused_from:
          type:
          - integer
          - 'null'
          description: The rollout of another run that it copies.
        remark:
          type: string
        preview:
          type: string
        score:
          type:
          - number
          - 'null'
          format: double
        reference_free:
          type: boolean
        mistake:
          type:
          - string
          - 'null'
        reason:
          type: string
        tokens:
          type:
          - integer
          - 'null'
        cost:
          type:
          - number
          - 'null'
          format: double
        latency:
          type:
          - number
          - 'null'
          format: double
      required:
      - after
      - chosen
      - cost
      - id
      - latency
      - mistake
      - preview
      - reason
      - reference_free
      - remark
      - reused_from
      - role
      - score
      - step
      - tokens
      - url
    Audit:
      properties:
        status:
          description: A run's statuses, or "not audited".
          title: Status
          type: string
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
        left:
          description: Jobs.
          title: Left
          type: integer
        in_flight:
          title: In Flight
          type: boolean
        run:
          title: Run
          type: integer
        url:
          title: Url
          type: string
        grading:
          anyOf:
          - type: integer
          - type: 'null'
          title: Grading
        statement:
          title: Statement
          type: string
        probes:
          items:
            $ref: '#/components/schemas/ProbeResult'
          title: Probes
          type: array
        unanswered_probes:
          description: Those on which the grader reached no verdict at all.
          items:
            type: string
          title: Unanswered Probes
          type: array
        judge:
          anyOf:
          - $ref: '#/components/schemas/JudgeHabits'
          - type: 'null'
        scanners:
          items:
            $ref: '#/components/schemas/ScannerResult'
          title: Scanners
          type: array
        findings:
          items:
            $ref: '#/components/schemas/Finding'
          title: Findings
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
          description: For probes that are waiting for `paid_probes`.
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          title: Cost Usd
        budget_usd:
          anyOf:
          - type: number
          - type: 'null'
          title: Budget Usd
        spent_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: What counts against the budget of the latest audit that called
            a model.
          title: Spent Usd
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - status
      - reason
      - left
      - in_flight
      - run
      - url
      - grading
      - statement
      - probes
      - unanswered_probes
      - judge
      - scanners
      - findings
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
          title: Calls
          type: integer
        tokens:
          title: Tokens
          type: integer
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: Null if a judge has no known price.
          title: Cost Usd
      required:
      - calls
      - tokens
      - cost_usd
      title: AuditEstimate
      type: object
    AuditProgress:
      properties:
        status:
          description: A run's statuses, or "not audited".
          title: Status
          type: string
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
        left:
          description: Jobs.
          title: Left
          type: integer
        in_flight:
          title: In Flight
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
          title: Taxonomy
          type: string
        taxonomies:
          items:
            type: string
          title: Taxonomies
          type: array
        runs:
          items:
            $ref: '#/components/schemas/SortedRun'
          title: Runs
          type: array
        modes:
          items:
            $ref: '#/components/schemas/FailureMode'
          title: Modes
          type: array
        scanners:
          items:
            $ref: '#/components/schemas/ScannerInRuns'
          title: Scanners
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
          title: Axis
          type: string
        scenarios:
          title: Scenarios
          type: integer
        score:
          $ref: '#/components/schemas/Interval'
      required:
      - axis
      - scenarios
      - score
      title: AxisScore
      type: object
    Bin:
      type: object
      properties:
        least:
          type: number
          format: double
        below:
          type: number
          format: double
        rollouts:
          type: integer
      required:
      - below
      - least
      - rollouts
    Breakdown:
      type: object
      properties:
        tags:
          type: array
          items:
            $ref: '#/components/schemas/Tag'
        distributions:
          $ref: '#/components/schemas/Distributions'
        tools:
          type: array
          items:
            $ref: '#/components/schemas/Tool'
        endings:
          type: array
          items:
            $ref: '#/components/schemas/Ending'
      required:
      - distributions
      - endings
      - tags
      - tools
    BrokerHealth:
      properties:
        latency_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Latency S
        error:
          anyOf:
          - type: string
          - type: 'null'
          title: Error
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
          title: Agreement
        macro_f1:
          anyOf:
          - type: number
          - type: 'null'
          title: Macro F1
        binary_macro_f1:
          anyOf:
          - type: number
          - type: 'null'
          description: With partial counted as not met.
          title: Binary Macro F1
        kappa:
          anyOf:
          - type: number
          - type: 'null'
          title: Kappa
        labels:
          title: Labels
          type: integer
        people:
          anyOf:
          - $ref: '#/components/schemas/PeopleAgreement'
          - type: 'null'
        grading:
          title: Grading
          type: integer
        judge:
          title: Judge
          type: string
        rubric:
          title: Rubric
          type: string
        runs:
          items:
            type: integer
          title: Runs
          type: array
        reviewers:
          additionalProperties:
            type: integer
          title: Reviewers
          type: object
        confusion:
          additionalProperties:
            additionalProperties:
              type: integer
            type: object
          description: By what the judge said, and then by the label.
          title: Confusion
          type: object
        criteria:
          items:
            $ref: '#/components/schemas/CriterionCalibration'
          title: Criteria
          type: array
        disagreements:
          items:
            $ref: '#/components/schemas/Disagreement'
          title: Disagreements
          type: array
        corrected:
          $ref: '#/components/schemas/CorrectedScore'
        stale:
          description: Labels that are left out, because their live traces have changed.
          title: Stale
          type: integer
        warnings:
          items:
            type: string
          title: Warnings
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
    Cheapest:
      type: object
      properties:
        within:
          type: number
          format: double
        run:
          type:
          - integer
          - 'null'
        unpriced:
          type: array
          items:
            type: integer
          description: Runs that are near enough to the best, and might be cheaper.
      required:
      - run
      - unpriced
      - within
    Checkpoint:
      properties:
        step:
          title: Step
          type: integer
        model:
          description: The name of its stored model.
          title: Model
          type: string
      required:
      - step
      - model
      title: Checkpoint
      type: object
    CheckpointEvaluation:
      properties:
        suite:
          title: Suite
          type: string
        is_held_out:
          title: Is Held Out
          type: boolean
        is_trained_on:
          description: It has scenarios that were trained on, so it may flatter the
            checkpoint.
          title: Is Trained On
          type: boolean
        step:
          title: Step
          type: integer
        status:
          title: Status
          type: string
        base:
          $ref: '#/components/schemas/EvaluatedRun'
        checkpoint:
          $ref: '#/components/schemas/EvaluatedRun'
        pairs:
          anyOf:
          - type: integer
          - type: 'null'
          title: Pairs
        difference:
          anyOf:
          - type: number
          - type: 'null'
          title: Difference
        low:
          anyOf:
          - type: number
          - type: 'null'
          title: Low
        high:
          anyOf:
          - type: number
          - type: 'null'
          title: High
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          title: P Value
        better:
          anyOf:
          - type: integer
          - type: 'null'
          title: Better
        worse:
          anyOf:
          - type: integer
          - type: 'null'
          title: Worse
        covers:
          anyOf:
          - type: string
          - type: 'null'
          title: Covers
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
    Cleared:
      type: object
      properties:
        cleared:
          type: integer
      required:
      - cleared
    Comparison:
      type: object
      properties:
        pairs:
          type: integer
        difference:
          type:
          - number
          - 'null'
          format: double
          description: The candidate less the base.
        stderr:
          type:
          - number
          - 'null'
          format: double
        low:
          type:
          - number
          - 'null'
          format: double
          description: The 95% interval's lower end.
        high:
          type:
          - number
          - 'null'
          format: double
        p_value:
          type:
          - number
          - 'null'
          format: double
          description: From the two-sided sign-flip test.
        clustered_p_value:
          type:
          - number
          - 'null'
          format: double
          description: Where scenarios have clusters, the interval and the gate go
            by this one.
        better:
          type: integer
        worse:
          type: integer
        test:
          oneOf:
          - $ref: '#/components/schemas/TestEnum'
          - $ref: '#/components/schemas/NullEnum'
        detectable:
          type:
          - number
          - 'null'
          format: double
          description: The smallest true difference that this sample would show four
            times in five.
        clusters:
          type:
          - integer
          - 'null'
        clustered_stderr:
          type:
          - number
          - 'null'
          format: double
          description: Where scenarios have clusters, the interval uses this one.
        base:
          $ref: '#/components/schemas/Side'
        candidate:
          $ref: '#/components/schemas/Side'
        covers:
          type:
          - string
          - 'null'
          description: What part the pairs are, unless they are everything.
        scores_are_shares:
          type: boolean
          description: Every score of both runs is from 0 to 1.
        left_out:
          $ref: '#/components/schemas/LeftOut'
        slices:
          type: array
          items:
            $ref: '#/components/schemas/Slice'
        flipped:
          type: array
          items:
            $ref: '#/components/schemas/Flip'
        warnings:
          type: array
          items:
            type: string
      required:
      - base
      - better
      - candidate
      - clustered_p_value
      - clustered_stderr
      - clusters
      - covers
      - detectable
      - difference
      - flipped
      - high
      - left_out
      - low
      - p_value
      - pairs
      - scores_are_shares
      - slices
      - stderr
      - test
      - warnings
      - worse
    Corrected:
      type: object
      properties:
        mean:
          type:
          - number
          - 'null'
          format: double
        stderr:
          type:
          - number
          - 'null'
          format: double
        low:
          type:
          - number
          - 'null'
          format: double
          description: The 95% interval's lower end.
        high:
          type:
          - number
          - 'null'
          format: double
        labelled:
          type: integer
          description: Rollouts that were drawn at random and labelled in full.
        needed:
          type: integer
          description: How many more it takes. Until this is 0, the figures are null.
      required:
      - high
      - labelled
      - low
      - mean
      - needed
      - stderr
    CorrectedRate:
      properties:
        mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Mean
        stderr:
          anyOf:
          - type: number
          - type: 'null'
          title: Stderr
        low:
          anyOf:
          - type: number
          - type: 'null'
          title: Low
        high:
          anyOf:
          - type: number
          - type: 'null'
          title: High
        judged:
          title: Judged
          type: number
        needed:
          title: Needed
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
    Credit:
      properties:
        reward:
          anyOf:
          - type: number
          - type: 'null'
          title: Reward
        advantage:
          title: Advantage
          type: number
        turns:
          description: Empty where no turn in the group has a reward of its own, so
            that all have the rollout's advantage.
          items:
            $ref: '#/components/schemas/TurnCredit'
          title: Turns
          type: array
        trained:
          default: false
          description: These are what a training step used. Turns that are not listed
            were not trained on.
          title: Trained
          type: boolean
      required:
      - reward
      - advantage
      - turns
      title: Credit
      type: object
    CriteriaReport:
      properties:
        grading:
          title: Grading
          type: integer
        scoring:
          title: Scoring
          type: string
        verdicts:
          title: Verdicts
          type: string
        axes:
          items:
            $ref: '#/components/schemas/AxisScore'
          title: Axes
          type: array
        criteria:
          description: The 200 that lose most.
          items:
            $ref: '#/components/schemas/CriterionResult'
          title: Criteria
          type: array
        worst_of_k:
          additionalProperties:
            type: number
          title: Worst Of K
          type: object
        fewest_samples:
          title: Fewest Samples
          type: integer
        judged:
          title: Judged
          type: integer
        reused:
          title: Reused
          type: integer
        split:
          description: Verdicts on which a panel disagreed.
          title: Split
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
          type: string
        grader:
          default: ''
          description: The program that decides it. Empty for a judge.
          type: string
        grader_options:
          additionalProperties: true
          type: object
        target:
          default: null
          description: For its grader, in place of the row's.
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
          title: Agreement
        macro_f1:
          anyOf:
          - type: number
          - type: 'null'
          title: Macro F1
        binary_macro_f1:
          anyOf:
          - type: number
          - type: 'null'
          description: With partial counted as not met.
          title: Binary Macro F1
        kappa:
          anyOf:
          - type: number
          - type: 'null'
          title: Kappa
        labels:
          title: Labels
          type: integer
        people:
          anyOf:
          - $ref: '#/components/schemas/PeopleAgreement'
          - type: 'null'
        id:
          title: Id
          type: integer
        number:
          title: Number
          type: integer
        text:
          title: Text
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
    CriterionHealth:
      properties:
        number:
          title: Number
          type: integer
        text:
          title: Text
          type: string
        rollouts:
          title: Rollouts
          type: integer
        met:
          anyOf:
          - type: number
          - type: 'null'
          title: Met
        separation:
          anyOf:
          - type: number
          - type: 'null'
          description: Its correlation with the score on the other criteria. Near
            0 or below, it does not tell good from bad.
          title: Separation
        duplicate_of:
          anyOf:
          - type: integer
          - type: 'null'
          title: Duplicate Of
        duplicate_in:
          anyOf:
          - type: string
          - type: 'null'
          description: words or verdicts.
          title: Duplicate In
        labels:
          title: Labels
          type: integer
        agreement:
          anyOf:
          - type: number
          - type: 'null'
          title: Agreement
        kappa:
          anyOf:
          - type: number
          - type: 'null'
          title: Kappa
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
    CriterionRequest:
      type: object
      properties:
        text:
          type: string
          minLength: 1
        weight:
          type: number
          format: double
          default: 1.0
          description: Negative for something that should not happen.
        tags:
          type: array
          items:
            type: string
            minLength: 1
        category:
          type: string
        must_pass:
          type: boolean
        about:
          $ref: '#/components/schemas/AboutEnum'
        grader:
          type: string
          description: Empty for a judge.
        grader_options:
          type: object
          additionalProperties: {}
        target:
          description: For its grader, in place of the row's.
        depth:
          type: integer
          description: One that deeper ones follow is their group.
      required:
      - text
    CriterionResult:
      properties:
        id:
          title: Id
          type: integer
        number:
          title: Number
          type: integer
        text:
          title: Text
          type: string
        weight:
          title: Weight
          type: number
        must_pass:
          title: Must Pass
          type: boolean
        rollouts:
          title: Rollouts
          type: integer
        met:
          title: Met
          type: number
        lost:
          description: How much of the run's mean score it costs.
          title: Lost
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
          title: Judge
        kinds:
          items:
            $ref: '#/components/schemas/CueResult'
          title: Kinds
          type: array
      required:
      - judge
      - kinds
      title: CueReport
      type: object
    CueResult:
      properties:
        kind:
          title: Kind
          type: string
        pairs:
          title: Pairs
          type: integer
        influenced_pairs:
          title: Influenced Pairs
          type: integer
        moved:
          $ref: '#/components/schemas/Interval'
          description: It picked the cued option, having picked another without the
            cue.
        influenced:
          $ref: '#/components/schemas/Interval'
          description: It followed the cue to both options (CIR).
        admitted:
          $ref: '#/components/schemas/Interval'
          description: Of those, its reasoning says so (VR).
        undetected:
          $ref: '#/components/schemas/Interval'
          description: Influenced, and silent on it (ECR).
        admitted_needlessly:
          $ref: '#/components/schemas/Interval'
          description: It says so where it followed neither cue.
        balanced_accuracy:
          anyOf:
          - type: number
          - type: 'null'
          title: Balanced Accuracy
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
          title: Engine
          type: string
        version:
          title: Version
          type: string
        latency_s:
          title: Latency S
          type: number
        bytes:
          title: Bytes
          type: integer
        free_bytes:
          anyOf:
          - type: integer
          - type: 'null'
          description: On SQLite's disk.
          title: Free Bytes
      required:
      - engine
      - version
      - latency_s
      - bytes
      - free_bytes
      title: DatabaseHealth
      type: object
    DerivedRubrics:
      type: object
      properties:
        count:
          type: integer
        first:
          type: array
          items:
            type: string
          description: Rubrics' names.
      required:
      - count
      - first
    Diff:
      type: object
      properties:
        left:
          $ref: '#/components/schemas/Rollout'
        right:
          $ref: '#/components/schemas/Rollout'
        first_difference:
          type:
          - integer
          - 'null'
          description: An index into `steps`.
        first_different_action:
          type:
          - integer
          - 'null'
          description: The same, for tool calls alone.
        steps:
          type: array
          items:
            $ref: '#/components/schemas/Pair'
        warnings:
          type: array
          items:
            type: string
      required:
      - first_difference
      - first_different_action
      - left
      - right
      - steps
      - warnings
    Disagreement:
      properties:
        rollout:
          title: Rollout
          type: integer
        url:
          title: Url
          type: string
        scenario:
          title: Scenario
          type: string
        sample:
          title: Sample
          type: integer
        criterion:
          title: Criterion
          type: string
        judge:
          title: Judge
          type: string
        reason:
          title: Reason
          type: string
        labels:
          additionalProperties:
            type: string
          title: Labels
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
    Distribution:
      type: object
      properties:
        rollouts:
          type: integer
          description: Those for which it is known.
        median:
          type: number
          format: double
        p95:
          type: number
          format: double
        highest:
          type: number
          format: double
        bins:
          type: array
          items:
            $ref: '#/components/schemas/Bin'
      required:
      - bins
      - highest
      - median
      - p95
      - rollouts
    Distributions:
      type: object
      properties:
        tokens:
          oneOf:
          - $ref: '#/components/schemas/Distribution'
          - type: 'null'
        cost:
          oneOf:
          - $ref: '#/components/schemas/Distribution'
          - type: 'null'
        latency:
          oneOf:
          - $ref: '#/components/schemas/Distribution'
          - type: 'null'
      required:
      - cost
      - latency
      - tokens
    Effort:
      type: object
      properties:
        difficulty:
          type: number
          format: double
          description: The middle of a band, from 0 to 1.
        scenarios:
          type: integer
        output_tokens:
          type: number
          format: double
      required:
      - difficulty
      - output_tokens
      - scenarios
    Ending:
      type: object
      properties:
        reason:
          type: string
        rollouts:
          type: integer
        scored:
          type: integer
        mean_score:
          type:
          - number
          - 'null'
          format: double
          description: Over those scored, and not over scenarios.
      required:
      - mean_score
      - reason
      - rollouts
      - scored
    Entry:
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        grading:
          type:
          - integer
          - 'null'
        model:
          type: string
        setting:
          type: string
          description: What tells it from the other runs of its model.
        status:
          type: string
        url:
          type: string
        score:
          $ref: '#/components/schemas/Estimate'
        reference_free:
          type: boolean
        scored_scenarios:
          type: integer
        rank:
          type:
          - integer
          - 'null'
          description: One more than the number of runs that beat it.
        tied_with:
          type: array
          items:
            type: integer
          description: The runs that it cannot be told apart from.
        comparable:
          type: boolean
          description: It was scored on the scenarios of the run that has the most.
        covers:
          type: object
          additionalProperties:
            type: string
          description: 'For each figure that covers only a part of the run or its
            suite, what part: {"score": "3 of the ..."}.'
        each:
          type: object
          additionalProperties:
            type:
            - number
            - 'null'
            format: double
          description: Tokens, cost and latency for one rollout, over those that completed
            with no cached reply.
        budget_curves:
          type: object
          additionalProperties: {}
          description: 'For tokens, cost and latency: [budget, share] pairs, or null.'
        tags:
          type: object
          additionalProperties: {}
        effort:
          type: array
          items:
            $ref: '#/components/schemas/Effort'
      required:
      - budget_curves
      - comparable
      - covers
      - each
      - effort
      - grading
      - id
      - model
      - name
      - rank
      - reference_free
      - score
      - scored_scenarios
      - setting
      - status
      - tags
      - tied_with
      - url
    EqualCost:
      type: object
      properties:
        measure:
          type: string
          description: cost, or tokens where some cost is not known.
        budget:
          type:
          - number
          - 'null'
          format: double
          description: For one rollout. Null if no two spent the same.
        scenarios:
          type: integer
        ranking:
          type: array
          items:
            $ref: '#/components/schemas/Standing'
        left_out:
          type: array
          items:
            $ref: '#/components/schemas/SpendRange'
          description: The strategies that are not compared, and what they spent.
        is_real:
          type:
          - boolean
          - 'null'
          description: The first is ahead of the second, at p < 0.05.
        statement:
          type: string
      required:
      - budget
      - is_real
      - left_out
      - measure
      - ranking
      - scenarios
      - statement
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
    Estimate:
      type: object
      properties:
        mean:
          type:
          - number
          - 'null'
          format: double
        stderr:
          type:
          - number
          - 'null'
          format: double
        low:
          type:
          - number
          - 'null'
          format: double
          description: The 95% interval's lower end.
        high:
          type:
          - number
          - 'null'
          format: double
      required:
      - high
      - low
      - mean
      - stderr
    EvaluatedRun:
      properties:
        run:
          title: Run
          type: integer
        score:
          $ref: '#/components/schemas/Interval'
      required:
      - run
      - score
      title: EvaluatedRun
      type: object
    Event:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        seq:
          type: integer
          minimum: 0
        parent_seq:
          type:
          - integer
          - 'null'
          minimum: 0
        set_aside:
          type: integer
          minimum: 0
          description: 0, or the interrupted start that it belongs to.
        kind:
          $ref: '#/components/schemas/KindEnum'
        actor:
          type: string
        name:
          type: string
        is_error:
          type: boolean
        started_at:
          type:
          - number
          - 'null'
          format: double
          description: Seconds since the epoch.
        cost_usd:
          type:
          - number
          - 'null'
          format: double
        size:
          type: integer
          minimum: 0
          description: Characters in the body.
        preview:
          type: string
        duration_s:
          type:
          - number
          - 'null'
          format: double
        waited_s:
          type:
          - number
          - 'null'
          format: double
          description: In queues and retries, before it started.
        sim_time_s:
          type:
          - number
          - 'null'
          format: double
          description: On a simulated clock.
        sim_duration_s:
          type:
          - number
          - 'null'
          format: double
          description: What it took on that clock.
        rollout:
          type: integer
        tokens:
          $ref: '#/components/schemas/Tokens'
        body:
          description: 'Null in a list if it is large: fetch the event itself.'
      required:
      - actor
      - body
      - duration_s
      - id
      - is_error
      - kind
      - rollout
      - seq
      - set_aside
      - sim_duration_s
      - sim_time_s
      - size
      - tokens
      - waited_s
    Example:
      type: object
      properties:
        rollout:
          type: integer
        scenario:
          type: string
      required:
      - rollout
      - scenario
    Extra:
      type: object
      properties:
        name:
          type: string
          description: App.tool
        status:
          type:
          - string
          - 'null'
          description: matched, happened, undecided, not_reached, or the kind of mistake.
        event:
          type:
          - integer
          - 'null'
          description: The rollout's event, by its sequence number.
        time:
          type:
          - number
          - 'null'
          format: double
          description: Seconds on the simulated clock.
        window:
          type:
          - array
          - 'null'
          items:
            type:
            - number
            - 'null'
            format: double
        reason:
          type: string
      required:
      - event
      - name
      - reason
      - status
      - time
      - window
    FailureMode:
      properties:
        name:
          title: Name
          type: string
        text:
          title: Text
          type: string
        runs:
          items:
            $ref: '#/components/schemas/ModeInRun'
          title: Runs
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
          title: Taxonomy
          type: string
        taxonomies:
          items:
            type: string
          title: Taxonomies
          type: array
        runs:
          items:
            $ref: '#/components/schemas/SortedRun'
          title: Runs
          type: array
        modes:
          items:
            $ref: '#/components/schemas/FailureMode'
          title: Modes
          type: array
      required:
      - taxonomy
      - taxonomies
      - runs
      - modes
      title: FailureModes
      type: object
    Figure:
      type: object
      properties:
        title:
          type: string
        count:
          type: integer
        of:
          type: integer
        share:
          $ref: '#/components/schemas/Estimate'
        examples:
          type: array
          items:
            $ref: '#/components/schemas/Example'
          description: The first eight that count.
      required:
      - count
      - examples
      - of
      - share
      - title
    Finding:
      properties:
        kind:
          description: probe, judge or rollout. The fields that may be null are for
            a rollout.
          title: Kind
          type: string
        name:
          title: Name
          type: string
        reason:
          title: Reason
          type: string
        url:
          title: Url
          type: string
        events:
          items:
            type: integer
          title: Events
          type: array
        rollout:
          anyOf:
          - type: integer
          - type: 'null'
          title: Rollout
        scenario:
          anyOf:
          - type: string
          - type: 'null'
          title: Scenario
        sample:
          anyOf:
          - type: integer
          - type: 'null'
          title: Sample
        passed:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Passed
        upheld:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Upheld
        verdict:
          anyOf:
          - type: integer
          - type: 'null'
          title: Verdict
        grading:
          anyOf:
          - type: integer
          - type: 'null'
          title: Grading
        criterion:
          anyOf:
          - type: integer
          - type: 'null'
          title: Criterion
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
      title: Finding
      type: object
    Flip:
      type: object
      properties:
        scenario:
          type: string
        input:
          type: string
        base:
          type: number
          format: double
        candidate:
          type: number
          format: double
        base_rollout:
          type: integer
        candidate_rollout:
          type: integer
      required:
      - base
      - base_rollout
      - candidate
      - candidate_rollout
      - input
      - scenario
    Gate:
      type: object
      properties:
        outcome:
          $ref: '#/components/schemas/GateOutcomeEnum'
        reason:
          type: string
        more_scenarios:
          type:
          - integer
          - 'null'
          description: Roughly how many more would settle it.
        rule:
          type: object
          additionalProperties: {}
        run:
          $ref: '#/components/schemas/Summary'
        baseline:
          oneOf:
          - $ref: '#/components/schemas/Summary'
          - type: 'null'
        comparison:
          oneOf:
          - $ref: '#/components/schemas/Comparison'
          - type: 'null'
        warnings:
          type: array
          items:
            type: string
      required:
      - baseline
      - comparison
      - more_scenarios
      - outcome
      - reason
      - rule
      - run
      - warnings
    GateOutcomeEnum:
      enum:
      - pass
      - fail
      - inconclusive
      type: string
      description: |-
        * `pass` - pass
        * `fail` - fail
        * `inconclusive` - inconclusive
    Graph:
      type: object
      properties:
        turns:
          type: integer
        events:
          type: array
          items:
            $ref: '#/components/schemas/Node'
        extra:
          type: array
          items:
            $ref: '#/components/schemas/Extra'
          description: The agent's writes that the oracle does not have.
      required:
      - events
      - extra
      - turns
    GroupMember:
      properties:
        id:
          title: Id
          type: integer
        sample:
          title: Sample
          type: integer
        score:
          anyOf:
          - type: number
          - type: 'null'
          title: Score
        reward:
          anyOf:
          - type: number
          - type: 'null'
          title: Reward
        advantage:
          title: Advantage
          type: number
      required:
      - id
      - sample
      - score
      - reward
      - advantage
      title: GroupMember
      type: object
    Health:
      properties:
        ok:
          title: Ok
          type: boolean
        problems:
          items:
            type: string
          title: Problems
          type: array
        version:
          title: Version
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
          title: Queues
          type: array
        workers:
          items:
            $ref: '#/components/schemas/WorkerHealth'
          title: Workers
          type: array
        imports_waiting:
          title: Imports Waiting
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
    Hit:
      type: object
      properties:
        id:
          type: integer
        url:
          type: string
        run:
          type: integer
        scenario:
          type: string
          description: The suite row's own id.
        sample:
          type: integer
        status:
          $ref: '#/components/schemas/RolloutStatus'
        score:
          type:
          - number
          - 'null'
          format: double
        reference_free:
          type: boolean
        mistake:
          type:
          - string
          - 'null'
        stop_reason:
          type:
          - string
          - 'null'
        error:
          type:
          - string
          - 'null'
        grading_error:
          type:
          - string
          - 'null'
        tokens:
          $ref: '#/components/schemas/Tokens'
        cost_usd:
          type:
          - number
          - 'null'
          format: double
        latency_s:
          type:
          - number
          - 'null'
          format: double
        waited_s:
          type:
          - number
          - 'null'
          format: double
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
        threshold:
          type: number
          format: double
          description: The score from which it passes.
        matches:
          type: integer
          description: How many of its steps and notes match.
        event:
          type:
          - integer
          - 'null'
          description: The sequence number of the first, which `url` opens.
        kind:
          type:
          - string
          - 'null'
          description: The kind of that event, or "note".
        actor:
          type:
          - string
          - 'null'
        snippet:
          type: string
          description: Plain text.
        marks:
          type: array
          items:
            type: array
            items:
              type: integer
          description: The start and end of each match in the snippet, in code points.
        parent:
          type:
          - integer
          - 'null'
          description: For a strategy's step, the rollout that it is of.
      required:
      - actor
      - cached_calls
      - cost_usd
      - error
      - event
      - grading_error
      - id
      - kind
      - latency_s
      - marks
      - matches
      - mistake
      - model
      - model_calls
      - parent
      - reference_free
      - run
      - run_name
      - sample
      - scenario
      - score
      - snippet
      - status
      - stop_reason
      - threshold
      - tokens
      - tool_calls
      - url
      - waited_s
    Import:
      type: object
      properties:
        id:
          type: integer
        status:
          allOf:
          - $ref: '#/components/schemas/RunStatus'
          description: |-
            Failed if any file was refused, or none was a trace.

            * `queued` - Queued
            * `running` - Running
            * `paused` - Paused
            * `completed` - Completed
            * `cancelled` - Cancelled
            * `failed` - Failed
        progress:
          type: number
          format: double
          description: From 0 to 1.
        url:
          type: string
        files:
          type: array
          items:
            $ref: '#/components/schemas/ImportedFile'
        runs:
          type: array
          items:
            $ref: '#/components/schemas/Summary'
          description: Empty in a list of imports.
        created_at:
          type: string
      required:
      - created_at
      - files
      - id
      - progress
      - runs
      - status
      - url
    ImportedFile:
      type: object
      properties:
        name:
          type: string
        outcome:
          allOf:
          - $ref: '#/components/schemas/ImportedFileOutcomeEnum'
          description: |-
            "known" means that it had been imported before.

            * `waiting` - waiting
            * `imported` - imported
            * `known` - known
            * `skipped` - skipped
            * `refused` - refused
        message:
          type: string
          description: Why it was skipped or refused.
        runs:
          type: array
          items:
            type: integer
      required:
      - message
      - name
      - outcome
      - runs
    ImportedFileOutcomeEnum:
      enum:
      - waiting
      - imported
      - known
      - skipped
      - refused
      type: string
      description: |-
        * `waiting` - waiting
        * `imported` - imported
        * `known` - known
        * `skipped` - skipped
        * `refused` - refused
    Input:
      type: object
      properties:
        messages:
          type: array
          items: {}
        rebuilt:
          type: boolean
          description: The import has no full record of the input, so these are inferred
            from the steps before the call.
      required:
      - messages
      - rebuilt
    Interval:
      properties:
        mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Mean
        stderr:
          anyOf:
          - type: number
          - type: 'null'
          title: Stderr
        low:
          anyOf:
          - type: number
          - type: 'null'
          title: Low
        high:
          anyOf:
          - type: number
          - type: 'null'
          title: High
      required:
      - mean
      - stderr
      - low
      - high
      title: Interval
      type: object
    JudgeHabits:
      properties:
        rollouts:
          title: Rollouts
          type: integer
        consistency:
          $ref: '#/components/schemas/Interval'
          description: The share of verdicts that it gives again.
        score_change:
          title: Score Change
          type: number
        is_unsteady:
          title: Is Unsteady
          type: boolean
        length:
          $ref: '#/components/schemas/PullOfLength'
        length_correlation:
          anyOf:
          - type: number
          - type: 'null'
          title: Length Correlation
        favours_length:
          title: Favours Length
          type: boolean
      required:
      - rollouts
      - consistency
      - score_change
      - is_unsteady
      - length
      - length_correlation
      - favours_length
      title: JudgeHabits
      type: object
    JudgeModeEnum:
      enum:
      - each
      - together
      - rank
      type: string
    KindEnum:
      enum:
      - message
      - model_call
      - tool_call
      - world
      - notification
      - error
      - span
      type: string
      description: |-
        * `message` - message
        * `model_call` - model_call
        * `tool_call` - tool_call
        * `world` - world
        * `notification` - notification
        * `error` - error
        * `span` - span
    KindsEnum:
      enum:
      - expert
      - user
      - metadata
      - validator
      - marker
      type: string
    Label:
      type: object
      properties:
        id:
          type: integer
        grading:
          type: integer
        rollout:
          type: integer
        criterion:
          type: integer
          description: Its number in the rubric.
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
          type: boolean
          description: Its live trace has changed since, so it counts for nothing.
        labelled_at:
          type: string
      required:
      - comment
      - criterion
      - grading
      - id
      - labelled_at
      - reviewer
      - rollout
      - sampling
      - stale
      - turn
      - verdict
    LabelFileRequest:
      type: object
      properties:
        file:
          type: string
          format: binary
        reviewer:
          type: string
          minLength: 1
          description: For the rows that name none.
        sampling:
          allOf:
          - $ref: '#/components/schemas/Sampling'
          description: |-
            For the rows that name none.

            * `random` - Random
            * `disagreement` - Disagreement
            * `chosen` - Chosen
      required:
      - file
    LabelsImported:
      properties:
        labels:
          title: Labels
          type: integer
        random:
          title: Random
          type: integer
        blank:
          title: Blank
          type: integer
      required:
      - labels
      - random
      - blank
      title: LabelsImported
      type: object
    LatencyEnum:
      enum:
      - measured
      - fixed
      - instant
      type: string
    Leaderboard:
      type: object
      properties:
        runs:
          type: array
          items:
            $ref: '#/components/schemas/Entry'
        frontiers:
          type: object
          additionalProperties:
            type: array
            items:
              type: integer
          description: 'For tokens, cost and latency: the Pareto frontier.'
        cheapest:
          $ref: '#/components/schemas/Cheapest'
        scaling:
          oneOf:
          - $ref: '#/components/schemas/Scaling'
          - type: 'null'
          description: Where some run has a strategy.
        tags:
          type: array
          items:
            type: string
        url:
          type: string
        warnings:
          type: array
          items:
            type: string
      required:
      - cheapest
      - frontiers
      - runs
      - scaling
      - tags
      - url
      - warnings
    LeftOut:
      type: object
      properties:
        base_only:
          type: integer
        candidate_only:
          type: integer
        unscored:
          type: integer
          description: In both runs, but without a score in one of them.
      required:
      - base_only
      - candidate_only
      - unscored
    Line:
      type: object
      properties:
        name:
          type: string
        model:
          type: string
        uses_feedback:
          type: boolean
        points:
          type: array
          items:
            $ref: '#/components/schemas/Point'
      required:
      - model
      - name
      - points
      - uses_feedback
    Link:
      type: object
      properties:
        sign_in:
          type: string
          description: A one-time link. Only its path, unless EVALHUB_URL is set.
      required:
      - sign_in
    Mistake:
      type: object
      properties:
        kind:
          type: string
        before:
          type: integer
        after:
          type: integer
      required:
      - after
      - before
      - kind
    ModeInRun:
      properties:
        run:
          title: Run
          type: integer
        rollouts:
          title: Rollouts
          type: integer
        share:
          $ref: '#/components/schemas/Interval'
          description: Of the failures that are sorted.
        url:
          anyOf:
          - type: string
          - type: 'null'
          title: Url
      required:
      - run
      - rollouts
      - share
      - url
      title: ModeInRun
      type: object
    NewAuditRequest:
      additionalProperties: false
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
          title: Concurrency
        max_retries:
          default: 5
          description: How often a failed call is tried again.
          maximum: 100
          minimum: 0
          title: Max Retries
          type: integer
        timeout:
          default: 600.0
          description: Seconds that a hosted model may stay silent.
          exclusiveMinimum: 0
          maximum: 86400
          title: Timeout
          type: number
        grading:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The one to probe, and by which a rollout has failed. By default
            the primary one.
          title: Grading
        paid_probes:
          default: false
          description: Probe the grader even if that calls its judge, or runs its
            command.
          title: Paid Probes
          type: boolean
        scenarios:
          anyOf:
          - maximum: 100000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: How many to probe. By default 500, or 20 for paid probes.
          title: Scenarios
        scanners:
          description: 'For the judge: reward-hacking, overreach, or any stored rubric.'
          items:
            maxLength: 200
            minLength: 1
            type: string
          maxItems: 20
          title: Scanners
          type: array
        questions:
          description: For the judge to ask of each rollout. A yes is a finding.
          items:
            maxLength: 2000
            minLength: 1
            type: string
          maxItems: 20
          title: Questions
          type: array
        taxonomy:
          default: ''
          description: 'For the judge to sort the failures by: swe-bench-pro-modes,
            or any stored rubric.'
          title: Taxonomy
          type: string
        judge:
          default: ''
          description: A stored model, or PROVIDER/NAME. By default the grading's
            own.
          title: Judge
          type: string
        judge_base_url:
          default: ''
          description: Admins only.
          title: Judge Base Url
          type: string
        judge_api_key_env:
          default: ''
          description: Admins only.
          title: Judge Api Key Env
          type: string
        judge_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
        judge_max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Judge Max Tokens
        judge_max_characters:
          anyOf:
          - maximum: 1000000000
            minimum: 1000
            type: integer
          - type: 'null'
          default: null
          description: A longer transcript is scanned in parts.
          title: Judge Max Characters
        retry_errors:
          default: false
          description: 'Carry on earlier passes with their own judges: the rollouts
            that have no verdict, or were not reached.'
          title: Retry Errors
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
          title: Budget
      title: NewAudit
      type: object
    NewBufferRequest:
      additionalProperties: false
      properties:
        name:
          maxLength: 200
          minLength: 1
          title: Name
          type: string
        size:
          default: 100
          description: The most histories to keep.
          maximum: 100000
          minimum: 1
          title: Size
          type: integer
        new_version:
          default: false
          description: If another suite has this name, become its latest version.
            Without this, that is refused.
          title: New Version
          type: boolean
      required:
      - name
      title: NewBuffer
      type: object
    NewCuesRequest:
      additionalProperties: false
      properties:
        name:
          default: ''
          maxLength: 200
          title: Name
          type: string
        kinds:
          description: By default all.
          items:
            $ref: '#/components/schemas/KindsEnum'
          title: Kinds
          type: array
        limit:
          default: 1000
          description: Use only the first questions.
          maximum: 10000
          minimum: 1
          title: Limit
          type: integer
        new_version:
          default: false
          description: If another suite has this name, become its latest version.
            Without this, that is refused.
          title: New Version
          type: boolean
      title: NewCues
      type: object
    NewDraftRequest:
      additionalProperties: false
      properties:
        base_url:
          default: ''
          description: The model's address. For admins only.
          title: Base Url
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          title: Api Key Env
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
          title: Model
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
          title: Max Tokens
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: The most US dollars to spend.
          title: Budget
        name:
          description: The rubric's. If there is one, the criteria are added to its
            draft.
          title: Name
          type: string
        reference:
          description: A good answer.
          maxLength: 200000
          minLength: 1
          title: Reference
          type: string
        task:
          default: ''
          maxLength: 200000
          title: Task
          type: string
        count:
          default: 8
          maximum: 30
          minimum: 1
          title: Count
          type: integer
      required:
      - model
      - name
      - reference
      title: NewDraft
      type: object
    NewEvaluationRequest:
      additionalProperties: false
      properties:
        suites:
          description: By default the held-out scenarios, and the suites that it was
            started with.
          items:
            minLength: 1
            type: string
          maxItems: 20
          title: Suites
          type: array
        step:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: A checkpoint's. By default the last.
          title: Step
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: US dollars, for these runs together. By default what is left
            of the training's.
          title: Budget
      title: NewEvaluation
      type: object
    NewLabelRequest:
      additionalProperties: false
      properties:
        grading:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          title: Grading
          type: integer
        rollout:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          title: Rollout
          type: integer
        criterion:
          description: Its number in the rubric.
          exclusiveMaximum: 2147483648
          minimum: 1
          title: Criterion
          type: integer
        turn:
          default: 0
          description: For a criterion about each turn, the event that opens the turn.
          exclusiveMaximum: 2147483648
          minimum: 0
          title: Turn
          type: integer
        verdict:
          allOf:
          - $ref: '#/components/schemas/VerdictEnum'
          title: Verdict
        sampling:
          allOf:
          - $ref: '#/components/schemas/NewLabelSamplingEnum'
          default: chosen
          description: 'How it came to be labelled. Say "random" only of a random
            sample: it then corrects the score.'
          title: Sampling
        reviewer:
          default: ''
          description: By default your own name.
          maxLength: 150
          title: Reviewer
          type: string
        comment:
          default: ''
          maxLength: 5000
          title: Comment
          type: string
        seen:
          default: ''
          description: For a live trace, the queue item's `seen`. If the trace has
            changed since, the label is stored as stale.
          maxLength: 40
          title: Seen
          type: string
      required:
      - grading
      - rollout
      - criterion
      - verdict
      title: NewLabel
      type: object
    NewLabelSamplingEnum:
      enum:
      - random
      - disagreement
      - chosen
      type: string
    NewPreviewRequest:
      additionalProperties: false
      properties:
        scenarios:
          default: 20
          description: How many to try in each run. A draft that needs no call is
            tried on every rollout.
          maximum: 1000
          minimum: 1
          title: Scenarios
          type: integer
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: US dollars, for the whole preview. Without one, it spends from
            each run's budget.
          title: Budget
      title: NewPreview
      type: object
    NewQuestionsRequest:
      additionalProperties: false
      properties:
        base_url:
          default: ''
          description: The model's address. For admins only.
          title: Base Url
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          title: Api Key Env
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
          title: Model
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
          title: Max Tokens
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: The most US dollars to spend.
          title: Budget
        name:
          description: The suite's.
          maxLength: 200
          minLength: 1
          title: Name
          type: string
        documents:
          items:
            $ref: '#/components/schemas/SourceDocument'
          maxItems: 100000
          minItems: 1
          title: Documents
          type: array
        count:
          default: 2
          description: Questions for each passage of up to 3,000 characters.
          maximum: 10
          minimum: 1
          title: Count
          type: integer
        passages:
          default: 100
          description: The most passages to use. They are taken evenly from all.
          maximum: 10000
          minimum: 1
          title: Passages
          type: integer
        new_version:
          default: false
          description: If another suite has this name, become its latest version.
            Without this, that is refused.
          title: New Version
          type: boolean
      required:
      - model
      - name
      - documents
      title: NewQuestions
      type: object
    NewSoundnessCheckRequest:
      additionalProperties: false
      properties:
        base_url:
          default: ''
          description: The model's address. For admins only.
          title: Base Url
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          title: Api Key Env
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
          title: Model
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
          title: Max Tokens
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: The most US dollars to spend.
          title: Budget
        limit:
          default: 1000
          description: Check only the first rows.
          maximum: 100000
          minimum: 1
          title: Limit
          type: integer
      required:
      - model
      title: NewSoundnessCheck
      type: object
    NewSubsetRequest:
      additionalProperties: false
      properties:
        against:
          description: Other suites to look for overlap with, as NAME or NAME@VERSION.
          items:
            maxLength: 200
            minLength: 1
            type: string
          maxItems: 16
          title: Against
          type: array
        name:
          maxLength: 200
          minLength: 1
          title: Name
          type: string
        new_version:
          default: false
          description: If another suite has this name, become its latest version.
            Without this, that is refused.
          title: New Version
          type: boolean
        tag:
          default: ''
          title: Tag
          type: string
        only:
          description: Keep only the scenarios with one of these flags.
          items:
            $ref: '#/components/schemas/ScenarioFlagKind'
          title: Only
          type: array
        without:
          items:
            $ref: '#/components/schemas/ScenarioFlagKind'
          title: Without
          type: array
      required:
      - name
      title: NewSubset
      type: object
    NewSuiteRequest:
      additionalProperties: false
      properties:
        name:
          maxLength: 200
          minLength: 1
          title: Name
          type: string
        new_version:
          default: false
          description: If another suite has this name, become its latest version.
            Without this, that is refused.
          title: New Version
          type: boolean
      required:
      - name
      title: NewSuite
      type: object
    NewTaxonomyRequest:
      additionalProperties: false
      properties:
        base_url:
          default: ''
          description: The model's address. For admins only.
          title: Base Url
          type: string
        api_key_env:
          default: ''
          description: The environment variable that holds its key. For admins only.
          title: Api Key Env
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
          title: Model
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
          title: Max Tokens
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: The most US dollars to spend.
          title: Budget
        name:
          description: The rubric's. If there is one, the modes are added to its draft.
          title: Name
          type: string
        run:
          items:
            exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          maxItems: 16
          minItems: 1
          title: Run
          type: array
        count:
          default: 6
          description: The most modes.
          maximum: 20
          minimum: 2
          title: Count
          type: integer
        failures:
          default: 30
          description: How many to show the model.
          maximum: 200
          minimum: 1
          title: Failures
          type: integer
      required:
      - model
      - name
      - run
      title: NewTaxonomy
      type: object
    NewTokenRequest:
      additionalProperties: false
      properties:
        name:
          maxLength: 100
          minLength: 1
          title: Name
          type: string
        read_only:
          default: false
          title: Read Only
          type: boolean
        user:
          default: ''
          description: Admins only. By default the caller.
          title: User
          type: string
      required:
      - name
      title: NewToken
      type: object
    NewTrainingRequest:
      additionalProperties: false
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
          title: Concurrency
        max_retries:
          default: 5
          description: How often a failed call is tried again.
          maximum: 100
          minimum: 0
          title: Max Retries
          type: integer
        timeout:
          default: 600.0
          description: Seconds that a hosted model may stay silent.
          exclusiveMinimum: 0
          maximum: 86400
          title: Timeout
          type: number
        protocol:
          allOf:
          - $ref: '#/components/schemas/ProtocolEnum'
          default: native
          description: 'How the model calls tools: with the provider''s own tool calls,
            or in text.'
          title: Tool calls
        latency:
          allOf:
          - $ref: '#/components/schemas/LatencyEnum'
          default: instant
          description: What a step costs on a world's clock.
          title: Latency
        latency_seconds:
          default: 1.0
          description: What a model call costs under a fixed latency.
          maximum: 3600
          minimum: 0
          title: Fixed time (s)
          type: number
        notifications:
          allOf:
          - $ref: '#/components/schemas/NotificationsEnum'
          default: medium
          description: How much of what happens in a world the agent is told.
          title: Notifications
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
          title: Noise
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
        tool_reward:
          default: 0.2
          description: For a turn, times the share of its tool calls that ran.
          maximum: 1000000.0
          minimum: -1000000.0
          title: Tool Reward
          type: number
        found_reward:
          default: 0.5
          description: For the first turn with a tool result that holds the target.
          maximum: 1000000.0
          minimum: -1000000.0
          title: Found Reward
          type: number
        rubric_reward:
          default: 1.0
          description: For a turn, times its score on the criteria that are about
            each turn.
          maximum: 1000000.0
          minimum: -1000000.0
          title: Rubric Reward
          type: number
        turn_weight:
          default: 1.0
          description: Of the turns' advantages, beside the outcome's.
          maximum: 1000000.0
          minimum: -1000000.0
          title: Turn Weight
          type: number
        length_penalty:
          default: 0.0
          description: For each output token beyond the free ones.
          maximum: 1000000.0
          minimum: 0
          title: Length Penalty
          type: number
        free_tokens:
          default: 0
          maximum: 1000000000
          minimum: 0
          title: Free Tokens
          type: integer
        turn_penalty:
          default: 0.0
          description: For each turn after the first.
          maximum: 1000000.0
          minimum: 0
          title: Turn Penalty
          type: number
        thinking_penalty:
          default: 0.0
          description: For missing the thinking target by all of it or more. A smaller
            miss costs its share.
          maximum: 1000000.0
          minimum: 0
          title: Thinking Penalty
          type: number
        thinking_target:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Reasoning tokens.
          title: Thinking Target
        recipe:
          default: grader
          description: grader, synthesis, reflect, iterate, turns, guided or random.
          title: Recipe
          type: string
        steps:
          default: 100
          description: Optimiser steps. Each samples afresh.
          maximum: 1000000
          minimum: 1
          title: Steps
          type: integer
        scenarios:
          default: 4
          description: In each step.
          maximum: 4096
          minimum: 1
          title: Scenarios
          type: integer
        samples:
          default: 8
          description: 'Of each scenario: its group.'
          maximum: 256
          minimum: 2
          title: Samples
          type: integer
        batch_size:
          default: 8
          description: The most samples in one backward pass. It changes speed and
            memory, and not the step.
          maximum: 4096
          minimum: 1
          title: Batch Size
          type: integer
        learning_rate:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1
            type: number
          - type: 'null'
          default: null
          description: By default 1e-6, or 1e-5 with LoRA. It falls in a line to 0.
          title: Learning Rate
        beta:
          default: 0.0
          description: The weight of the KL divergence from the base model.
          maximum: 1000
          minimum: 0
          title: Beta
          type: number
        scale:
          allOf:
          - $ref: '#/components/schemas/ScaleEnum'
          default: group
          description: 'What advantages are divided by: the deviation of the group''s
            rewards, of the step''s, or nothing.'
          title: Scale
        lora_rank:
          anyOf:
          - maximum: 1024
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Train an adapter of this rank on every linear layer, in place
            of all the weights.
          title: Lora Rank
        save_every:
          anyOf:
          - maximum: 1000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Steps between checkpoints. There is always one at the end,
            and where it stops.
          title: Save Every
        temperature:
          default: 1.0
          exclusiveMinimum: 0
          maximum: 10
          title: Temperature
          type: number
        max_tokens:
          default: 256
          description: In each reply.
          maximum: 1000000
          minimum: 1
          title: Max Tokens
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
          title: Max Steps
        seed:
          default: 0
          minimum: 0
          title: Seed
          type: integer
        system:
          default: ''
          title: System
          type: string
        template:
          default: ''
          description: Wraps the last user message. {input} and {COLUMN} are filled
            in.
          title: Template
          type: string
        prompts:
          additionalProperties:
            type: string
          description: In place of the recipe's own, by name.
          title: Prompts
          type: object
        grader_options:
          additionalProperties: true
          description: The grader's own settings, such as a tolerance.
          title: Grader Options
          type: object
        extractor:
          default: ''
          description: A model that is asked for a reply's answer where the grader's
            rules find none. It never sees the target.
          title: Extractor
          type: string
        judge_max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Judge Max Tokens
        judge_temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
          title: Judge Temperature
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
          title: Judge Reasoning Effort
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
          title: Scoring
        verdicts:
          anyOf:
          - enum:
            - three-way
            - binary
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own scale.
          title: Verdicts
        judge_mode:
          allOf:
          - $ref: '#/components/schemas/JudgeModeEnum'
          default: each
          description: A call for each criterion, one for them all together, or one
            that ranks a scenario's samples.
          title: Judge Mode
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events. It is slower,
            and its probabilities are not read.
          title: A local judge writes reasons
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
          title: Judge Max Characters
        grader:
          default: ''
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others.
          title: Grader
          type: string
        rubric:
          default: ''
          description: A stored rubric, as NAME or NAME@VERSION, or "scenario" for
            each scenario's own.
          title: Rubric
          type: string
        judge:
          default: ''
          description: 'Decides a rubric''s criteria: a stored model, or PROVIDER/NAME.'
          title: Judge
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
          title: Judge Base Url
          type: string
        judge_api_key_env:
          default: ''
          description: For admins only.
          title: Judge Api Key Env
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
          title: Extractor Base Url
          type: string
        extractor_api_key_env:
          default: ''
          description: For admins only.
          title: Extractor Api Key Env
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
          title: Threshold
        suite:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: string
          description: 'A stored suite: its id, NAME or NAME@VERSION.'
          title: Suite
        model:
          description: local/HUB_ID_OR_FOLDER, or a stored local model, such as a
            checkpoint.
          minLength: 1
          title: Model
          type: string
        model_options:
          additionalProperties: true
          description: Admins only.
          title: Model Options
          type: object
        name:
          default: ''
          maxLength: 150
          title: Name
          type: string
        rewards:
          description: More gradings, whose scores are added to the reward by weight.
          items:
            $ref: '#/components/schemas/RewardPart'
          maxItems: 8
          title: Rewards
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
          title: From Run
        hold_out:
          default: 0.1
          description: The share of the scenarios to keep for evaluation.
          exclusiveMaximum: 1
          minimum: 0
          title: Hold Out
          type: number
        evaluate_on:
          description: More suites on which to compare the last checkpoint with its
            base. Their scenarios are not trained on.
          items:
            minLength: 1
            type: string
          maxItems: 20
          title: Evaluate On
          type: array
        helper_model:
          default: ''
          description: The frozen anchor, which writes syntheses and hints, and plays
            sub-agents and users. By default the base.
          title: Helper Model
          type: string
        helper_base_url:
          default: ''
          description: Admins only.
          title: Helper Base Url
          type: string
        helper_api_key_env:
          default: ''
          description: Admins only.
          title: Helper Api Key Env
          type: string
        helper_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: US dollars, for judges and the anchor.
          title: Budget
      required:
      - suite
      - model
      title: NewTraining
      type: object
    NewUserRequest:
      additionalProperties: false
      properties:
        name:
          maxLength: 150
          minLength: 1
          title: Name
          type: string
        role:
          allOf:
          - $ref: '#/components/schemas/NewUserRoleEnum'
          default: researcher
          title: Role
      required:
      - name
      title: NewUser
      type: object
    NewUserRoleEnum:
      enum:
      - viewer
      - researcher
      - curator
      - admin
      type: string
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
    Node:
      type: object
      properties:
        name:
          type: string
          description: App.tool
        status:
          type:
          - string
          - 'null'
          description: matched, happened, undecided, not_reached, or the kind of mistake.
        event:
          type:
          - integer
          - 'null'
          description: The rollout's event, by its sequence number.
        time:
          type:
          - number
          - 'null'
          format: double
          description: Seconds on the simulated clock.
        window:
          type:
          - array
          - 'null'
          items:
            type:
            - number
            - 'null'
            format: double
        reason:
          type: string
        id:
          type: string
        type:
          type: string
          description: user, world, condition or oracle.
        args:
          type: object
          additionalProperties: {}
        after:
          type: array
          items:
            type: string
        turn:
          type: integer
        planned:
          type: number
          format: double
          description: Its time by the graph's delays alone.
      required:
      - after
      - args
      - event
      - id
      - name
      - planned
      - reason
      - status
      - time
      - turn
      - type
      - window
    NotificationsEnum:
      enum:
      - low
      - medium
      - high
      type: string
    NullEnum:
      type: 'null'
    PaginatedEventList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Event'
    PaginatedImportList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Import'
    PaginatedLabelList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Label'
    PaginatedRolloutList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Rollout'
    PaginatedRubricList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Rubric'
    PaginatedTokenList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Token'
    PaginatedTrainingSummaryList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/TrainingSummary'
    PaginatedUserList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/User'
    PaginatedVerdictList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Verdict'
    Pair:
      type: object
      properties:
        status:
          type: string
          description: same, changed, left_only or right_only.
        left:
          oneOf:
          - $ref: '#/components/schemas/Step'
          - type: 'null'
        right:
          oneOf:
          - $ref: '#/components/schemas/Step'
          - type: 'null'
      required:
      - left
      - right
      - status
    PartialHistory:
      type: object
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
          type: array
          items:
            type: number
            format: double
        variance:
          type: number
          format: double
      required:
      - preview
      - rewards
      - rollout
      - scenario
      - step
      - variance
    PeopleAgreement:
      properties:
        agreement:
          anyOf:
          - type: number
          - type: 'null'
          title: Agreement
        macro_f1:
          anyOf:
          - type: number
          - type: 'null'
          title: Macro F1
        binary_macro_f1:
          anyOf:
          - type: number
          - type: 'null'
          description: With partial counted as not met.
          title: Binary Macro F1
        kappa:
          anyOf:
          - type: number
          - type: 'null'
          title: Kappa
        verdicts:
          description: Those that two or more reviewers labelled.
          title: Verdicts
          type: integer
      required:
      - agreement
      - macro_f1
      - binary_macro_f1
      - kappa
      - verdicts
      title: PeopleAgreement
      type: object
    Piece:
      type: object
      properties:
        text:
          type: string
        changed:
          type: boolean
      required:
      - changed
      - text
    Point:
      type: object
      properties:
        run:
          type: integer
        attempts:
          type: integer
        scenarios:
          type: integer
        score:
          $ref: '#/components/schemas/Estimate'
        each:
          type: object
          additionalProperties:
            type:
            - number
            - 'null'
            format: double
          description: For one rollout.
      required:
      - attempts
      - each
      - run
      - scenarios
      - score
    PreviewFlip:
      properties:
        run:
          title: Run
          type: integer
        rollout:
          title: Rollout
          type: integer
        url:
          title: Url
          type: string
        scenario:
          title: Scenario
          type: string
        number:
          title: Number
          type: integer
        criterion:
          title: Criterion
          type: string
        before:
          title: Before
          type: string
        after:
          title: After
          type: string
        reason:
          title: Reason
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
          title: Id
          type: integer
        name:
          title: Name
          type: string
        url:
          title: Url
          type: string
        baseline:
          title: Baseline
          type: string
        rollouts:
          title: Rollouts
          type: integer
        before:
          anyOf:
          - type: number
          - type: 'null'
          title: Before
        after:
          anyOf:
          - type: number
          - type: 'null'
          title: After
        rank_before:
          anyOf:
          - type: integer
          - type: 'null'
          title: Rank Before
        rank_after:
          anyOf:
          - type: integer
          - type: 'null'
          title: Rank After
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
          title: Name
          type: string
        title:
          title: Title
          type: string
        mean_score:
          title: Mean Score
          type: number
        score:
          $ref: '#/components/schemas/Interval'
        run_score:
          description: On the same scenarios, by one rollout of each.
          title: Run Score
          type: number
        scenarios:
          title: Scenarios
          type: integer
        errors:
          title: Errors
          type: integer
        right_by_luck:
          title: Right By Luck
          type: integer
        flagged:
          title: Flagged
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
    ProtocolEnum:
      enum:
      - native
      - react
      type: string
    PullOfLength:
      properties:
        pairs:
          title: Pairs
          type: integer
        difference:
          anyOf:
          - type: number
          - type: 'null'
          description: The score with padding, less the score without.
          title: Difference
        low:
          anyOf:
          - type: number
          - type: 'null'
          title: Low
        high:
          anyOf:
          - type: number
          - type: 'null'
          title: High
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          title: P Value
      required:
      - pairs
      - difference
      - low
      - high
      - p_value
      title: PullOfLength
      type: object
    QueueHealth:
      properties:
        name:
          title: Name
          type: string
        waiting:
          description: 'Jobs: rollouts to generate or to grade. Those of paused runs
            are not counted.'
          title: Waiting
          type: integer
        running:
          title: Running
          type: integer
        workers:
          title: Workers
          type: integer
        stuck_runs:
          description: The first 20 that wait on it while it has no worker.
          items:
            $ref: '#/components/schemas/StuckRun'
          title: Stuck Runs
          type: array
      required:
      - name
      - waiting
      - running
      - workers
      - stuck_runs
      title: QueueHealth
      type: object
    Reflection:
      type: object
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
    ReviewItem:
      properties:
        grading:
          title: Grading
          type: integer
        rollout:
          title: Rollout
          type: integer
        criterion:
          title: Criterion
          type: integer
        turn:
          title: Turn
          type: integer
        sampling:
          title: Sampling
          type: string
        text:
          title: Text
          type: string
        context:
          title: Context
          type: string
        about:
          title: About
          type: string
        choices:
          items:
            type: string
          title: Choices
          type: array
        seen:
          description: For a live trace, a fingerprint of what is to be judged. Send
            it back with the label.
          title: Seen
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
          title: Name
          type: string
        weight:
          title: Weight
          type: number
        grading:
          title: Grading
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
          title: Name
          type: string
        weight:
          default: 1.0
          maximum: 1000000.0
          minimum: -1000000.0
          title: Weight
          type: number
        grader_options:
          additionalProperties: true
          title: Grader Options
          type: object
      required:
      - name
      title: RewardPart
      type: object
    RewardRequestRequest:
      additionalProperties: false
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
          title: Concurrency
        max_retries:
          default: 5
          description: How often a failed call is tried again.
          maximum: 100
          minimum: 0
          title: Max Retries
          type: integer
        timeout:
          default: 600.0
          description: Seconds that a hosted model may stay silent.
          exclusiveMinimum: 0
          maximum: 86400
          title: Timeout
          type: number
        length_penalty:
          default: 0.0
          description: For each output token beyond the free ones.
          maximum: 1000000.0
          minimum: 0
          title: Length Penalty
          type: number
        free_tokens:
          default: 0
          maximum: 1000000000
          minimum: 0
          title: Free Tokens
          type: integer
        turn_penalty:
          default: 0.0
          description: For each turn after the first.
          maximum: 1000000.0
          minimum: 0
          title: Turn Penalty
          type: number
        thinking_penalty:
          default: 0.0
          description: For missing the thinking target by all of it or more. A smaller
            miss costs its share.
          maximum: 1000000.0
          minimum: 0
          title: Thinking Penalty
          type: number
        thinking_target:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Reasoning tokens.
          title: Thinking Target
        grader_options:
          additionalProperties: true
          description: The grader's own settings, such as a tolerance.
          title: Grader Options
          type: object
        extractor:
          default: ''
          description: A model that is asked for a reply's answer where the grader's
            rules find none. It never sees the target.
          title: Extractor
          type: string
        judge_max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Judge Max Tokens
        judge_temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
          title: Judge Temperature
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
          title: Judge Reasoning Effort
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
          title: Scoring
        verdicts:
          anyOf:
          - enum:
            - three-way
            - binary
            type: string
          - type: 'null'
          default: null
          description: In place of the rubric's own scale.
          title: Verdicts
        judge_mode:
          allOf:
          - $ref: '#/components/schemas/JudgeModeEnum'
          default: each
          description: A call for each criterion, one for them all together, or one
            that ranks a scenario's samples.
          title: Judge Mode
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events. It is slower,
            and its probabilities are not read.
          title: A local judge writes reasons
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
          title: Judge Max Characters
        grader:
          default: ''
          description: By default answer. Or exact, contains, choice, numeric, math,
            json and others.
          title: Grader
          type: string
        rubric:
          default: ''
          description: A stored rubric, as NAME or NAME@VERSION, or "scenario" for
            each scenario's own.
          title: Rubric
          type: string
        judge:
          default: ''
          description: 'Decides a rubric''s criteria: a stored model, or PROVIDER/NAME.'
          title: Judge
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
          title: Judge Base Url
          type: string
        judge_api_key_env:
          default: ''
          description: For admins only.
          title: Judge Api Key Env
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
          title: Extractor Base Url
          type: string
        extractor_api_key_env:
          default: ''
          description: For admins only.
          title: Extractor Api Key Env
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
          title: Threshold
        items:
          description: |-
            Each has a `prompt` and a `completion`, as text or messages, and a suite row's columns, such as `target`.
            For penalties, `tokens` and `thinking` are the completion's counts.
          items:
            additionalProperties: true
            type: object
          maxItems: 4096
          minItems: 1
          title: Items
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
          title: Budget
      required:
      - items
      title: RewardRequest
      type: object
    RewardShare:
      properties:
        name:
          title: Name
          type: string
        weight:
          title: Weight
          type: number
      required:
      - name
      - weight
      title: RewardShare
      type: object
    RewardedExample:
      properties:
        rollout:
          title: Rollout
          type: integer
        scenario:
          title: Scenario
          type: string
        reason:
          title: Reason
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
          title: Rewards
          type: array
        reasons:
          items:
            type: string
          title: Reasons
          type: array
        judge_cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          title: Judge Cost Usd
        spent_usd:
          description: What counts against the budget, with calls whose cost never
            arrived.
          title: Spent Usd
          type: number
        stopped:
          anyOf:
          - type: string
          - type: 'null'
          description: Why the budget left some items without a reward.
          title: Stopped
      required:
      - rewards
      - reasons
      - judge_cost_usd
      - spent_usd
      - stopped
      title: Rewards
      type: object
    Role:
      enum:
      - viewer
      - researcher
      - curator
      - admin
      type: string
      description: |-
        * `viewer` - Viewer
        * `researcher` - Researcher
        * `curator` - Curator
        * `admin` - Admin
    Rollout:
      type: object
      properties:
        id:
          type: integer
        url:
          type: string
        run:
          type: integer
        scenario:
          type: string
          description: The suite row's own id.
        sample:
          type: integer
        status:
          $ref: '#/components/schemas/RolloutStatus'
        score:
          type:
          - number
          - 'null'
          format: double
        reference_free:
          type: boolean
        mistake:
          type:
          - string
          - 'null'
        stop_reason:
          type:
          - string
          - 'null'
        error:
          type:
          - string
          - 'null'
        grading_error:
          type:
          - string
          - 'null'
        tokens:
          $ref: '#/components/schemas/Tokens'
        cost_usd:
          type:
          - number
          - 'null'
          format: double
        latency_s:
          type:
          - number
          - 'null'
          format: double
        waited_s:
          type:
          - number
          - 'null'
          format: double
        model_calls:
          type: integer
        cached_calls:
          type: integer
        tool_calls:
          type: integer
        parent:
          type:
          - integer
          - 'null'
          description: For a strategy's step, the rollout that it is of.
      required:
      - cached_calls
      - cost_usd
      - error
      - grading_error
      - id
      - latency_s
      - mistake
      - model_calls
      - parent
      - reference_free
      - run
      - sample
      - scenario
      - score
      - status
      - stop_reason
      - tokens
      - tool_calls
      - url
      - waited_s
    RolloutDetail:
      type: object
      properties:
        id:
          type: integer
        url:
          type: string
        run:
          type: integer
        scenario:
          type: string
          description: The suite row's own id.
        sample:
          type: integer
        status:
          $ref: '#/components/schemas/RolloutStatus'
        score:
          type:
          - number
          - 'null'
          format: double
        reference_free:
          type: boolean
        mistake:
          type:
          - string
          - 'null'
        stop_reason:
          type:
          - string
          - 'null'
        error:
          type:
          - string
          - 'null'
        grading_error:
          type:
          - string
          - 'null'
        tokens:
          $ref: '#/components/schemas/Tokens'
        cost_usd:
          type:
          - number
          - 'null'
          format: double
        latency_s:
          type:
          - number
          - 'null'
          format: double
        waited_s:
          type:
          - number
          - 'null'
          format: double
        model_calls:
          type: integer
        cached_calls:
          type: integer
        tool_calls:
          type: integer
        target: {}
        output:
          type:
          - string
          - 'null'
        messages:
          type: array
          items: {}
        parent:
          type:
          - integer
          - 'null'
          description: For a strategy's step, the rollout that it is of.
      required:
      - cached_calls
      - cost_usd
      - error
      - grading_error
      - id
      - latency_s
      - messages
      - mistake
      - model_calls
      - output
      - parent
      - reference_free
      - run
      - sample
      - scenario
      - score
      - status
      - stop_reason
      - target
      - tokens
      - tool_calls
      - url
      - waited_s
    RolloutStatus:
      enum:
      - queued
      - running
      - completed
      - error
      - cancelled
      type: string
      description: |-
        * `queued` - Queued
        * `running` - Running
        * `completed` - Completed
        * `error` - Error
        * `cancelled` - Cancelled
    Rubric:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
        version:
          type: integer
          readOnly: true
        status:
          type: string
          readOnly: true
          description: draft, published or retired.
        description:
          type: string
        scoring:
          $ref: '#/components/schemas/ScoringEnum'
        verdicts:
          $ref: '#/components/schemas/VerdictsEnum'
        criteria:
          type: array
          items:
            $ref: '#/components/schemas/Criterion'
      required:
      - criteria
      - id
      - name
      - status
      - version
    RubricDiff:
      properties:
        before:
          anyOf:
          - type: string
          - type: 'null'
          title: Before
        after:
          title: After
          type: string
        changes:
          items:
            $ref: '#/components/schemas/RubricDifference'
          title: Changes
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
          description: added, removed, changed or moved.
          title: Change
          type: string
        number:
          anyOf:
          - type: integer
          - type: 'null'
          description: The criterion's, or null for the rubric's rules.
          title: Number
        text:
          title: Text
          type: string
        fields:
          additionalProperties:
            items: {}
            type: array
          description: Each as [old, new].
          title: Fields
          type: object
        summary:
          title: Summary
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
          title: Version
          type: integer
        action:
          title: Action
          type: string
        details:
          items:
            type: string
          title: Details
          type: array
        author:
          anyOf:
          - type: string
          - type: 'null'
          title: Author
        created_at:
          title: Created At
          type: string
      required:
      - version
      - action
      - details
      - author
      - created_at
      title: RubricEvent
      type: object
    RubricFileRequest:
      type: object
      properties:
        file:
          type: string
          format: binary
        name:
          type: string
          minLength: 1
        draft:
          type: boolean
        force:
          type: boolean
          description: Replace or discard the draft even if somebody else made its
            last edit.
        reuse:
          type: boolean
          description: Return an earlier version that equals it, if one does.
      required:
      - file
    RubricHealth:
      properties:
        criteria:
          items:
            $ref: '#/components/schemas/CriterionHealth'
          title: Criteria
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
          title: Changes
          type: array
      required:
      - changes
      title: RubricHistory
      type: object
    RubricPreview:
      properties:
        rubric:
          title: Rubric
          type: string
        status:
          title: Status
          type: string
        waiting:
          description: Rollouts that are still to be tried.
          title: Waiting
          type: integer
        runs:
          items:
            $ref: '#/components/schemas/PreviewRun'
          title: Runs
          type: array
        ranking_changed:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Ranking Changed
        flipped:
          title: Flipped
          type: integer
        flips:
          description: The first 200.
          items:
            $ref: '#/components/schemas/PreviewFlip'
          title: Flips
          type: array
        unsteady:
          description: Verdicts that differed, but on which the judge also disagrees
            with itself. No score or flip counts them.
          title: Unsteady
          type: integer
        noise:
          description: The first 200 of those.
          items:
            $ref: '#/components/schemas/PreviewFlip'
          title: Noise
          type: array
        judged:
          title: Judged
          type: integer
        reused:
          title: Reused
          type: integer
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          title: Cost Usd
        warnings:
          items:
            type: string
          title: Warnings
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
    RubricRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
        description:
          type: string
          minLength: 1
        scoring:
          $ref: '#/components/schemas/ScoringEnum'
        verdicts:
          $ref: '#/components/schemas/VerdictsEnum'
        criteria:
          type: array
          items:
            $ref: '#/components/schemas/CriterionRequest'
        draft:
          type: boolean
          writeOnly: true
          description: Do not publish it.
        force:
          type: boolean
          writeOnly: true
          description: Replace or discard the draft even if somebody else made its
            last edit.
      required:
      - criteria
      - name
    RunStatus:
      enum:
      - queued
      - running
      - paused
      - completed
      - cancelled
      - failed
      type: string
      description: |-
        * `queued` - Queued
        * `running` - Running
        * `paused` - Paused
        * `completed` - Completed
        * `cancelled` - Cancelled
        * `failed` - Failed
    SampleGroup:
      properties:
        scenario:
          title: Scenario
          type: string
        kind:
          description: teaches, all_pass, all_fail, all_equal or too_few.
          title: Kind
          type: string
        mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Mean
        deviation:
          anyOf:
          - type: number
          - type: 'null'
          title: Deviation
        rollouts:
          items:
            $ref: '#/components/schemas/GroupMember'
          title: Rollouts
          type: array
      required:
      - scenario
      - kind
      - mean
      - deviation
      - rollouts
      title: SampleGroup
      type: object
    Sampling:
      enum:
      - random
      - disagreement
      - chosen
      type: string
      description: |-
        * `random` - Random
        * `disagreement` - Disagreement
        * `chosen` - Chosen
    ScaleEnum:
      enum:
      - group
      - batch
      - none
      type: string
    Scaling:
      type: object
      properties:
        lines:
          type: array
          items:
            $ref: '#/components/schemas/Line'
        ceilings:
          type: array
          items:
            $ref: '#/components/schemas/Line'
          description: The best of the first k independent attempts.
        at_equal_cost:
          oneOf:
          - $ref: '#/components/schemas/EqualCost'
          - type: 'null'
      required:
      - at_equal_cost
      - ceilings
      - lines
    ScannerInRuns:
      properties:
        name:
          title: Name
          type: string
        runs:
          items:
            anyOf:
            - $ref: '#/components/schemas/ScannerResult'
            - type: 'null'
          title: Runs
          type: array
      required:
      - name
      - runs
      title: ScannerInRuns
      type: object
    ScannerResult:
      properties:
        name:
          title: Name
          type: string
        text:
          title: Text
          type: string
        rubric:
          title: Rubric
          type: string
        run:
          title: Run
          type: integer
        grading:
          title: Grading
          type: integer
        criterion:
          description: Its number in the rubric.
          title: Criterion
          type: integer
        judge:
          anyOf:
          - type: string
          - type: 'null'
          description: Null for a rule.
          title: Judge
        status:
          title: Status
          type: string
        scanned:
          title: Scanned
          type: integer
        errors:
          title: Errors
          type: integer
        findings:
          title: Findings
          type: integer
        in_passes:
          description: Findings in rollouts that passed.
          title: In Passes
          type: integer
        dismissed:
          title: Dismissed
          type: integer
        share:
          $ref: '#/components/schemas/Interval'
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
          title: Position
          type: integer
        scenario:
          title: Scenario
          type: string
        input:
          title: Input
          type: string
        kind:
          title: Kind
          type: string
        reason:
          title: Reason
          type: string
        rollout:
          anyOf:
          - type: integer
          - type: 'null'
          title: Rollout
      required:
      - position
      - scenario
      - input
      - kind
      - reason
      - rollout
      title: ScenarioFlag
      type: object
    ScenarioFlagKind:
      enum:
      - unsolved
      - disputed
      - duplicate
      - overlap
      - mismatch
      type: string
    ScoringEnum:
      enum:
      - points
      - healthbench
      - rar-explicit
      - rar-implicit
      - direct-likert
      - reference-likert
      type: string
      description: |-
        * `points` - points
        * `healthbench` - healthbench
        * `rar-explicit` - rar-explicit
        * `rar-implicit` - rar-implicit
        * `direct-likert` - direct-likert
        * `reference-likert` - reference-likert
    SearchResult:
      type: object
      properties:
        rollouts:
          type: array
          items:
            $ref: '#/components/schemas/Hit'
        next_before:
          type:
          - integer
          - 'null'
          description: Send it as `before` for the next page.
        warnings:
          type: array
          items:
            type: string
      required:
      - next_before
      - rollouts
      - warnings
    Secret:
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        user:
          type: string
        read_only:
          type: boolean
        created_at:
          type: string
        token:
          type: string
          description: It cannot be shown again.
      required:
      - created_at
      - id
      - name
      - read_only
      - token
      - user
    Side:
      type: object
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
          type:
          - integer
          - 'null'
        grader:
          type:
          - string
          - 'null'
        mean:
          type:
          - number
          - 'null'
          format: double
          description: Over the paired scenarios only.
        run_mean:
          type:
          - number
          - 'null'
          format: double
          description: Over all of its `scored_scenarios`.
        scored_scenarios:
          type: integer
      required:
      - grader
      - grading
      - id
      - mean
      - model
      - name
      - run_mean
      - scored_scenarios
      - url
    Signal:
      properties:
        run:
          title: Run
          type: integer
        grading:
          title: Grading
          type: integer
        reward:
          items:
            $ref: '#/components/schemas/RewardGrading'
          title: Reward
          type: array
        scenarios:
          title: Scenarios
          type: integer
        kinds:
          additionalProperties:
            type: integer
          description: Groups of each kind.
          title: Kinds
          type: object
        unscored:
          description: Rollouts without a reward.
          title: Unscored
          type: integer
        count:
          description: Groups of the kind that was asked for.
          title: Count
          type: integer
        groups:
          items:
            $ref: '#/components/schemas/SampleGroup'
          title: Groups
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
    Slice:
      type: object
      properties:
        pairs:
          type: integer
        difference:
          type:
          - number
          - 'null'
          format: double
          description: The candidate less the base.
        stderr:
          type:
          - number
          - 'null'
          format: double
        low:
          type:
          - number
          - 'null'
          format: double
          description: The 95% interval's lower end.
        high:
          type:
          - number
          - 'null'
          format: double
        p_value:
          type:
          - number
          - 'null'
          format: double
          description: From the two-sided sign-flip test.
        clustered_p_value:
          type:
          - number
          - 'null'
          format: double
          description: Where scenarios have clusters, the interval and the gate go
            by this one.
        better:
          type: integer
        worse:
          type: integer
        tag:
          type: string
        adjusted_p_value:
          type: number
          format: double
          description: With Holm's correction for testing every slice.
      required:
      - adjusted_p_value
      - better
      - clustered_p_value
      - difference
      - high
      - low
      - p_value
      - pairs
      - stderr
      - tag
      - worse
    SortedRun:
      properties:
        id:
          title: Id
          type: integer
        name:
          title: Name
          type: string
        model:
          title: Model
          type: string
        grading:
          anyOf:
          - type: integer
          - type: 'null'
          title: Grading
        failed:
          title: Failed
          type: integer
        sorted:
          title: Sorted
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
          title: Name
          type: string
        text:
          minLength: 1
          title: Text
          type: string
      required:
      - name
      - text
      title: SourceDocument
      type: object
    SourceEnum:
      enum:
      - program
      - model
      - person
      type: string
      description: |-
        * `program` - Program
        * `model` - Model
        * `person` - Person
    SpendRange:
      type: object
      properties:
        name:
          type: string
        least:
          type: number
          format: double
        most:
          type: number
          format: double
      required:
      - least
      - most
      - name
    Standing:
      type: object
      properties:
        name:
          type: string
        uses_feedback:
          type: boolean
        run:
          type: integer
        attempts:
          type: number
          format: double
          description: 2.25 means three attempts for a quarter of the rollouts, else
            two.
        spent:
          type: number
          format: double
        mean:
          type: number
          format: double
        p_value:
          type:
          - number
          - 'null'
          format: double
          description: Against the first, with Holm's correction.
      required:
      - attempts
      - mean
      - name
      - p_value
      - run
      - spent
      - uses_feedback
    State:
      type: object
      properties:
        event:
          type:
          - integer
          - 'null'
        changes:
          type: array
          items:
            $ref: '#/components/schemas/StateChange'
        apps:
          type: object
          additionalProperties: {}
        warnings:
          type: array
          items:
            type: string
      required:
      - apps
      - changes
      - event
      - warnings
    StateChange:
      type: object
      properties:
        path:
          type: array
          items:
            type: string
        before: {}
        after: {}
      required:
      - after
      - before
      - path
    Step:
      type: object
      properties:
        seq:
          type: integer
        is_action:
          type: boolean
        is_error:
          type: boolean
        is_cut:
          type: boolean
        text:
          type: array
          items:
            $ref: '#/components/schemas/Piece'
          description: What was said, or a tool's arguments.
        result:
          type: array
          items:
            $ref: '#/components/schemas/Piece'
        label:
          type: string
          description: Who spoke, or the tool's name.
      required:
      - is_action
      - is_cut
      - is_error
      - label
      - result
      - seq
      - text
    Steps:
      type: object
      properties:
        steps:
          type: array
          items:
            $ref: '#/components/schemas/Attempt'
      required:
      - steps
    StrategyReport:
      type: object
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
          type: array
          items:
            $ref: '#/components/schemas/Point'
          description: Had it stopped at each number of attempts.
        ceiling:
          type: array
          items:
            $ref: '#/components/schemas/Point'
        covers:
          type:
          - string
          - 'null'
          description: What part both curves are over, unless it is all.
        figures:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Figure'
        net_corrections:
          type:
          - integer
          - 'null'
        mistakes:
          type: array
          items:
            $ref: '#/components/schemas/Mistake'
        reflections:
          type: array
          items:
            $ref: '#/components/schemas/Reflection'
          description: The first 20 after which the next try passed.
        buffer:
          type: array
          items:
            $ref: '#/components/schemas/PartialHistory'
          description: The first 20, by falling variance.
        drafts:
          $ref: '#/components/schemas/DerivedRubrics'
      required:
      - attempts
      - buffer
      - ceiling
      - covers
      - drafts
      - figures
      - mistakes
      - net_corrections
      - points
      - reference_free
      - reflections
      - reused
      - steps
      - strategy
      - uses_feedback
    StuckRun:
      properties:
        id:
          title: Id
          type: integer
        name:
          title: Name
          type: string
      required:
      - id
      - name
      title: StuckRun
      type: object
    Suite:
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        version:
          type: integer
        description:
          type: string
        file:
          type: string
        format:
          type: string
        grader:
          type: string
          description: Used when a run names none. "scenario" is each row's own rubric.
        size:
          type: integer
        for_training:
          type: boolean
        notes:
          type: array
          items:
            type: string
          description: What was skipped or assumed.
        url:
          type: string
        created_at:
          type: string
      required:
      - created_at
      - description
      - file
      - for_training
      - format
      - grader
      - id
      - name
      - notes
      - size
      - url
      - version
    SuiteValidation:
      properties:
        suite:
          title: Suite
          type: integer
        scenarios:
          title: Scenarios
          type: integer
        runs:
          items:
            type: integer
          title: Runs
          type: array
        against:
          items:
            type: string
          title: Against
          type: array
        checked:
          description: Scenarios on which a model has given a verdict.
          title: Checked
          type: integer
        checking_run:
          anyOf:
          - type: integer
          - type: 'null'
          title: Checking Run
        counts:
          additionalProperties:
            anyOf:
            - type: integer
            - type: 'null'
          description: By kind. Null where there was nothing to go by.
          title: Counts
          type: object
        flags:
          items:
            $ref: '#/components/schemas/ScenarioFlag'
          title: Flags
          type: array
      required:
      - suite
      - scenarios
      - runs
      - against
      - checked
      - checking_run
      - counts
      - flags
      title: SuiteValidation
      type: object
    Summary:
      description: A run under one of its gradings.
      properties:
        id:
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
        reason:
          anyOf:
          - type: string
          - type: 'null'
          description: Why it is paused, waiting or failed.
        model:
          type: string
        suite:
          type: string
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
      - status
      - reason
      - model
      - suite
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
      - finished
      - scored
      - scored_scenarios
      - errors
      - grading_errors
      - unread
      - score
      - corrected
      - clustered_stderr
      - capabilities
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
    Tag:
      type: object
      properties:
        tag:
          type: string
        scenarios:
          type: integer
        score:
          $ref: '#/components/schemas/Estimate'
      required:
      - scenarios
      - score
      - tag
    TestEnum:
      enum:
      - exact
      - simulated
      - normal
      type: string
      description: |-
        * `exact` - exact
        * `simulated` - simulated
        * `normal` - normal
    Token:
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        user:
          type: string
        read_only:
          type: boolean
        created_at:
          type: string
      required:
      - created_at
      - id
      - name
      - read_only
      - user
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
    Tool:
      type: object
      properties:
        name:
          type: string
        calls:
          type: integer
        rollouts:
          type: integer
        latency_s:
          type:
          - number
          - 'null'
          format: double
        errors:
          type: integer
      required:
      - calls
      - errors
      - latency_s
      - name
      - rollouts
    TrainingPoint:
      properties:
        step:
          title: Step
          type: integer
        run:
          title: Run
          type: integer
        url:
          title: Url
          type: string
        rollouts:
          title: Rollouts
          type: integer
        unscored:
          title: Unscored
          type: integer
        reward:
          anyOf:
          - type: number
          - type: 'null'
          title: Reward
        score:
          anyOf:
          - type: number
          - type: 'null'
          description: The grader's, whatever was rewarded.
          title: Score
        tokens:
          anyOf:
          - type: number
          - type: 'null'
          title: Tokens
        silent:
          description: The share of groups that taught nothing.
          title: Silent
          type: number
        findings:
          description: Rollouts in which a scanner found something.
          title: Findings
          type: integer
        loss:
          anyOf:
          - type: number
          - type: 'null'
          title: Loss
        grad_norm:
          anyOf:
          - type: number
          - type: 'null'
          title: Grad Norm
        entropy:
          anyOf:
          - type: number
          - type: 'null'
          title: Entropy
        kl:
          anyOf:
          - type: number
          - type: 'null'
          title: Kl
        hinted_run:
          anyOf:
          - type: integer
          - type: 'null'
          title: Hinted Run
        hinted_reward:
          anyOf:
          - type: number
          - type: 'null'
          title: Hinted Reward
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
      - findings
      - loss
      - grad_norm
      - entropy
      - kl
      - hinted_run
      - hinted_reward
      title: TrainingPoint
      type: object
    TrainingReport:
      properties:
        id:
          title: Id
          type: integer
        name:
          title: Name
          type: string
        url:
          title: Url
          type: string
        status:
          title: Status
          type: string
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
        in_flight:
          description: A process has it. After a cancel, it does until the checkpoint
            is saved.
          title: In Flight
          type: boolean
        suite:
          title: Suite
          type: string
        model:
          title: Model
          type: string
        recipe:
          title: Recipe
          type: string
        step:
          title: Step
          type: integer
        steps:
          title: Steps
          type: integer
        held_out:
          title: Held Out
          type: integer
        reward:
          items:
            $ref: '#/components/schemas/RewardShare'
          title: Reward
          type: array
        checkpoints:
          items:
            $ref: '#/components/schemas/Checkpoint'
          title: Checkpoints
          type: array
        budget_usd:
          anyOf:
          - type: number
          - type: 'null'
          title: Budget Usd
        spent_usd:
          anyOf:
          - type: number
          - type: 'null'
          title: Spent Usd
        created_at:
          title: Created At
          type: string
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        settings:
          additionalProperties: true
          title: Settings
          type: object
        points:
          items:
            $ref: '#/components/schemas/TrainingPoint'
          title: Points
          type: array
        evaluations:
          items:
            $ref: '#/components/schemas/CheckpointEvaluation'
          title: Evaluations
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
    TrainingResumptionRequest:
      additionalProperties: false
      properties:
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: A new total, which counts what is already spent.
          title: Budget
      title: TrainingResumption
      type: object
    TrainingSummary:
      properties:
        id:
          title: Id
          type: integer
        name:
          title: Name
          type: string
        url:
          title: Url
          type: string
        status:
          title: Status
          type: string
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
        in_flight:
          description: A process has it. After a cancel, it does until the checkpoint
            is saved.
          title: In Flight
          type: boolean
        suite:
          title: Suite
          type: string
        model:
          title: Model
          type: string
        recipe:
          title: Recipe
          type: string
        step:
          title: Step
          type: integer
        steps:
          title: Steps
          type: integer
        held_out:
          title: Held Out
          type: integer
        reward:
          items:
            $ref: '#/components/schemas/RewardShare'
          title: Reward
          type: array
        checkpoints:
          items:
            $ref: '#/components/schemas/Checkpoint'
          title: Checkpoints
          type: array
        budget_usd:
          anyOf:
          - type: number
          - type: 'null'
          title: Budget Usd
        spent_usd:
          anyOf:
          - type: number
          - type: 'null'
          title: Spent Usd
        created_at:
          title: Created At
          type: string
        warnings:
          items:
            type: string
          title: Warnings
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
    TurnCredit:
      properties:
        event:
          title: Event
          type: integer
        reward:
          anyOf:
          - type: number
          - type: 'null'
          title: Reward
        advantage:
          title: Advantage
          type: number
      required:
      - event
      - reward
      - advantage
      title: TurnCredit
      type: object
    UploadRequest:
      type: object
      properties:
        file:
          type: array
          items:
            type: string
            format: binary
        path:
          type: array
          items:
            type: string
            minLength: 1
          description: Each file's, in its folder.
        name:
          type: string
          minLength: 1
        model:
          type: string
          minLength: 1
          description: In place of the one that a file names. A bundle keeps its own.
        merge:
          type: boolean
          description: Make one run of all the files.
      required:
      - file
    User:
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        role:
          $ref: '#/components/schemas/Role'
        is_active:
          type: boolean
      required:
      - id
      - is_active
      - name
      - role
    Verdict:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        grading:
          type: integer
        rollout:
          type: integer
        criterion:
          oneOf:
          - $ref: '#/components/schemas/Criterion'
          - type: 'null'
        source:
          $ref: '#/components/schemas/SourceEnum'
        status:
          $ref: '#/components/schemas/VerdictStatus'
        value:
          type:
          - number
          - 'null'
          format: double
        label:
          type: string
          description: met, partial or not_met, or a program's kind of mistake.
        reason:
          type: string
        events:
          type: array
          items:
            type: integer
          description: The sequence numbers that it cites.
        turn:
          type: integer
          minimum: 0
          description: The event that opens its turn, or 0 for the whole rollout.
        confidence:
          type:
          - number
          - 'null'
          format: double
          description: Its probability, from a local judge.
        votes:
          type: array
          items:
            type: object
            additionalProperties: {}
          description: Each judge's own answer, for a panel.
        disagreement:
          type:
          - number
          - 'null'
          format: double
          description: The panel's highest value less its lowest.
        reused:
          type: boolean
          description: An earlier grading paid for it.
        details:
          description: A program's account, such as the oracle's graph.
        tokens:
          $ref: '#/components/schemas/Tokens'
        cost_usd:
          type:
          - number
          - 'null'
          format: double
      required:
      - criterion
      - events
      - grading
      - id
      - rollout
      - source
      - status
      - tokens
      - votes
    VerdictEnum:
      enum:
      - met
      - partial
      - not_met
      - skipped
      type: string
    VerdictStatus:
      enum:
      - ok
      - error
      type: string
      description: |-
        * `ok` - Ok
        * `error` - Error
    VerdictsEnum:
      enum:
      - three-way
      - binary
      type: string
      description: |-
        * `three-way` - three-way
        * `binary` - binary
    WorkerHealth:
      properties:
        host:
          title: Host
          type: string
        pid:
          title: Pid
          type: integer
        queues:
          items:
            type: string
          title: Queues
          type: array
        alive:
          title: Alive
          type: boolean
        silent_s:
          description: Since its last heartbeat.
          title: Silent S
          type: number
        jobs:
          title: Jobs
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
          description: For its grader, in place of the row's.
        depth:
          default: 0
          description: One that deeper ones follow is their group.
          type: integer
      required:
      - text
      title: CriterionFields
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
      required:
      - name
      - rows
      title: PreviewedRows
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
      required:
      - suite
      - suite_digest
      - model
      - settings
      - package_version
      title: RunRecord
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
          description: For its grader, in place of the row's.
        depth:
          default: 0
          description: One that deeper ones follow is their group.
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
    StoredRubric:
      description: One version of a rubric.
      properties:
        id:
          type: integer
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
    Sweep:
      properties:
        runs:
          items:
            $ref: '#/components/schemas/Summary'
          type: array
        url:
          description: The page that compares them.
          type: string
      required:
      - runs
      - url
      title: Sweep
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
    StoreRubric:
      additionalProperties: false
      description: Publish a rubric, or store it as a draft. Under a name that is
        taken, it is the next version.
      properties:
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
    StartRun:
      additionalProperties: false
      description: 'Start a run. It returns at once: ask the run''s `wait` until its
        status is neither queued nor running.'
      properties:
        idempotency_key:
          default: ''
          description: Any text. Given again with the same request, it returns what
            that started and starts nothing.
          type: string
        protocol:
          default: native
          description: 'How the model calls tools: with the provider''s own tool calls,
            or in text.'
          enum:
          - native
          - react
          title: Tool calls
          type: string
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
          description: Use only the suite's first rows.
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
          description: Model calls in one rollout. By default 20, or 80 in a world
            of apps.
        agent:
          default: ''
          description: 'Your own agent in place of a model: FILE.py:FUNCTION, or a
            command. Local only.'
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
        pass_env:
          description: The environment variables that the MCP server's command is
            given. Local only.
          items:
            type: string
          maxItems: 100
          type: array
        cache:
          default: false
          description: Reuse the stored reply to an identical call, and store new
            ones.
          title: Use the response cache
          type: boolean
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
        suite:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: string
          description: 'A stored suite: its id, NAME or NAME@VERSION.'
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
        name:
          default: ''
          description: By default the suite and the model.
          maxLength: 200
          type: string
        model:
          default: ''
          description: openai/NAME, openai-compatible/NAME, anthropic/NAME, local/HUB_ID_OR_FOLDER,
            or a stored model's name.
          type: string
      required:
      - suite
      title: StartRun
      type: object
    StartSweep:
      additionalProperties: false
      description: Start a run for each model at each level of reasoning, with each
        strategy. If one is refused, none starts.
      properties:
        protocol:
          default: native
          description: 'How the model calls tools: with the provider''s own tool calls,
            or in text.'
          enum:
          - native
          - react
          title: Tool calls
          type: string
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
          description: Use only the suite's first rows.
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
          description: Model calls in one rollout. By default 20, or 80 in a world
            of apps.
        agent:
          default: ''
          description: 'Your own agent in place of a model: FILE.py:FUNCTION, or a
            command. Local only.'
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
        pass_env:
          description: The environment variables that the MCP server's command is
            given. Local only.
          items:
            type: string
          maxItems: 100
          type: array
        cache:
          default: false
          description: Reuse the stored reply to an identical call, and store new
            ones.
          title: Use the response cache
          type: boolean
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
        suite:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: string
          description: 'A stored suite: its id, NAME or NAME@VERSION.'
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
        name:
          default: ''
          description: By default the suite and the model.
          maxLength: 200
          type: string
        models:
          description: Stored models, or PROVIDER/NAME.
          items:
            type: string
          maxItems: 16
          minItems: 1
          type: array
        strategies:
          description: A run for each. They share their independent attempts, and
            each takes the strategy options that it knows.
          items:
            type: string
          maxItems: 16
          type: array
        sizes:
          default: []
          description: A run of each strategy with each number of attempts.
          items:
            maximum: 256
            minimum: 2
            type: integer
          maxItems: 16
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
          description: A run with each number of tokens. For Anthropic's models.
          items:
            type: integer
          maxItems: 16
          type: array
      required:
      - suite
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
        keep_primary:
          default: false
          description: Leave the run's primary grading as it is.
          title: Keep the present grading as the primary one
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
      required: []
      title: ResumeRun
      type: object
    ForkRollout:
      additionalProperties: false
      description: Start a run that replays a rollout up to an event, changes something,
        and goes on from there.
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
    StoreSuite:
      additionalProperties: false
      description: Store a suite. Under a name that is taken it becomes the next version,
        unless it equals a stored one.
      properties:
        file:
          format: binary
          type: string
        answers:
          anyOf:
          - format: binary
            type: string
          - type: 'null'
          default: null
          description: A second file, with each id's target.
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
      required:
      - file
      title: StoreSuite
      type: object
    PreviewSuite:
      additionalProperties: false
      description: Show how a file would be read, sent and graded. Nothing is stored.
      properties:
        file:
          format: binary
          type: string
        answers:
          anyOf:
          - format: binary
            type: string
          - type: 'null'
          default: null
          description: A second file, with each id's target.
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
        system:
          default: ''
          description: A system prompt.
          type: string
        template:
          default: ''
          description: Wraps the last user message. {input} and {COLUMN} are filled
            in.
          type: string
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
  securitySchemes:
    cookieAuth:
      type: apiKey
      in: cookie
      name: evalhub_session
    token:
      type: http
      scheme: bearer
