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
      description: The passes of a grader or a rubric over a run. To add one, post
        to the run's `grade`.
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
        name: run
        schema:
          type: integer
      tags:
      - gradings
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedGradingList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/gradings/{id}/:
    get:
      operationId: gradings_retrieve
      description: The passes of a grader or a rubric over a run. To add one, post
        to the run's `grade`.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - gradings
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Grading'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/gradings/{id}/primary/:
    post:
      operationId: gradings_primary_create
      description: Make this the grading that the run's summary reads.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - gradings
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Grading'
          description: ''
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
      description: 'Stored models. Only admins change them. A key is never stored:
        only the name of its variable is.'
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
      - models
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedModelList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: models_create
      description: 'Stored models. Only admins change them. A key is never stored:
        only the name of its variable is.'
      tags:
      - models
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewModelRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/models/{id}/:
    get:
      operationId: models_retrieve
      description: 'Stored models. Only admins change them. A key is never stored:
        only the name of its variable is.'
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - models
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    put:
      operationId: models_update
      description: 'Stored models. Only admins change them. A key is never stored:
        only the name of its variable is.'
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - models
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewModelRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: models_partial_update
      description: 'Stored models. Only admins change them. A key is never stored:
        only the name of its variable is.'
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - models
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedModelChangeRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: models_destroy
      description: 'Stored models. Only admins change them. A key is never stored:
        only the name of its variable is.'
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - models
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
  /api/v1/notes/:
    get:
      operationId: notes_list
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
        name: rollout
        schema:
          type: integer
      - in: query
        name: run
        schema:
          type: integer
      - in: query
        name: tag
        schema:
          type: string
      tags:
      - notes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedNoteList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: notes_create
      tags:
      - notes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewNoteRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Note'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/notes/{id}/:
    get:
      operationId: notes_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - notes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Note'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: notes_destroy
      description: Your own, or as an admin anyone's.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - notes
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
      description: Start a run that replays it up to an event, changes something,
        and goes on from there.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      tags:
      - rollouts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewForkRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fork'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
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
      description: Publish a rubric, or store it as a draft. Under a name that is
        taken, it is the next version.
      tags:
      - rubrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RubricRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/RubricFileRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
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
  /api/v1/runs/:
    get:
      operationId: runs_list
      description: Summaries, newest first.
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
        name: model
        schema:
          type: string
      - in: query
        name: name
        schema:
          type: string
      - in: query
        name: status
        schema:
          type: string
          enum:
          - cancelled
          - completed
          - failed
          - paused
          - queued
          - running
        description: |-
          * `queued` - Queued
          * `running` - Running
          * `paused` - Paused
          * `completed` - Completed
          * `cancelled` - Cancelled
          * `failed` - Failed
      - in: query
        name: suite
        schema:
          type: string
        description: An id, a NAME for all its versions, or NAME@VERSION.
      - in: query
        name: training
        schema:
          type: integer
        description: Its steps, which are otherwise left out, and its evaluations.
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
                $ref: '#/components/schemas/PaginatedSummaryList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: runs_create
      description: 'Start a run. It returns at once: ask the run''s `wait` until its
        status is neither queued nor running.'
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any text. Sent again with the same body, it starts nothing new.
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewRunRequest'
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
  /api/v1/runs/{id}/:
    get:
      operationId: runs_retrieve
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
                $ref: '#/components/schemas/Summary'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: runs_destroy
      description: Researchers may delete their own runs, and admins any.
      parameters:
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
        '204':
          description: No response body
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
      parameters:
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
                $ref: '#/components/schemas/Summary'
          description: ''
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
      description: Grade the stored rollouts again, without calling the agent. The
        summary is under the new grading.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any text. Sent again with the same body, it starts nothing new.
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
              $ref: '#/components/schemas/NewGradingRequest'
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
  /api/v1/runs/{id}/progress/:
    get:
      operationId: runs_progress_retrieve
      description: Counts only, which is cheaper than the summary of a large run.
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
                $ref: '#/components/schemas/Progress'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/record/:
    get:
      operationId: runs_record_retrieve
      description: What is needed to repeat the run.
      parameters:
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
                $ref: '#/components/schemas/Record'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/resume/:
    post:
      operationId: runs_resume_create
      description: Carry on with what is unfinished, and optionally with what ended
        in an error.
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
              $ref: '#/components/schemas/ResumptionRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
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
      description: The summary, as soon as the run is neither queued nor running,
        or when the time is up.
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
        name: timeout
        schema:
          type: integer
        description: 'Seconds to wait at most: by default 30, and no more than 60.'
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
                $ref: '#/components/schemas/Summary'
          description: ''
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
    get:
      operationId: suites_list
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
      - suites
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSuiteList'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: suites_create
      description: Store a suite. Under a name that is taken it becomes the next version,
        unless it equals a stored one.
      parameters:
      - in: query
        name: latest
        schema:
          type: boolean
        description: Rows that equal only an earlier version make a new one.
      tags:
      - suites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SuiteRowsRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SuiteFileRequest'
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
  /api/v1/suites/{id}/:
    get:
      operationId: suites_retrieve
      parameters:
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
                $ref: '#/components/schemas/Suite'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: suites_partial_update
      description: Mark every version of its name as for training, or not. Only a
        curator may take the mark off.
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
              $ref: '#/components/schemas/PatchedTrainingMarkRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedTrainingMarkRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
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
          multipart/form-data:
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
          multipart/form-data:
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
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: path
        name: id
        schema:
          type: string
          pattern: ^[0-9]{1,18}$
        required: true
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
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
                $ref: '#/components/schemas/PaginatedRowList'
          description: ''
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
          multipart/form-data:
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
          multipart/form-data:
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
  /api/v1/suites/preview/:
    post:
      operationId: suites_preview_create
      description: How a file would be read, with its first prompt and first rows.
        Nothing is stored.
      parameters:
      - in: query
        name: rows
        schema:
          type: integer
      tags:
      - suites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PreviewRowsRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PreviewFileRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Preview'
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
      description: Start a run for each model at each level of reasoning, with each
        strategy. If one is refused, none starts.
      tags:
      - sweeps
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSweepRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sweep'
          description: ''
        4XX:
          description: The request was refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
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
    BlankEnum:
      enum:
      - ''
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
      type: object
      properties:
        each:
          type: array
          items:
            $ref: '#/components/schemas/Capability'
        mean:
          allOf:
          - $ref: '#/components/schemas/Estimate'
          description: Of the capabilities' means, unweighted.
        missing:
          type: array
          items:
            type: string
          description: Those of the suite that have no score.
      required:
      - each
      - mean
      - missing
    Capability:
      type: object
      properties:
        name:
          type: string
        tag:
          type: string
        scenarios:
          type: integer
        score:
          $ref: '#/components/schemas/Estimate'
      required:
      - name
      - scenarios
      - score
      - tag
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
        labelled:
          description: Rollouts that were drawn at random and labelled in full.
          title: Labelled
          type: integer
        needed:
          description: How many more it takes. Until this is 0, the figures are null.
          title: Needed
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
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        text:
          type: string
        weight:
          type: number
          format: double
          default: 1.0
          description: Negative for something that should not happen.
        tags:
          type: array
          items:
            type: string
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
      - id
      - text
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
      type: object
      properties:
        error:
          $ref: '#/components/schemas/ErrorDetail'
      required:
      - error
    ErrorDetail:
      type: object
      properties:
        code:
          type: string
        message:
          type: string
      required:
      - code
      - message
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
    Fork:
      type: object
      properties:
        run:
          type: integer
          description: Wait for it as for any other.
        rollout:
          type: integer
        url:
          type: string
        diff_url:
          type: string
      required:
      - diff_url
      - rollout
      - run
      - url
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
    GradedAs:
      type: object
      properties:
        kind:
          type: string
        description:
          type: string
        rows:
          type: integer
      required:
      - description
      - kind
      - rows
    Grading:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        run:
          type: integer
        name:
          type: string
        status:
          $ref: '#/components/schemas/RunStatus'
        primary:
          type: boolean
          readOnly: true
        grader:
          type: string
          description: Empty for a rubric.
          maxLength: 100
        scorer:
          type: string
          description: For another tool's scores, its name for them.
          maxLength: 200
        rubric:
          type:
          - integer
          - 'null'
          description: With no grader and no rubric, each scenario's own rubric is
            used.
        judge:
          type: string
          maxLength: 420
        judge_spec: {}
        purpose:
          oneOf:
          - $ref: '#/components/schemas/PurposeEnum'
          - $ref: '#/components/schemas/BlankEnum'
        panel:
          description: The other judges' specs.
        settings: {}
        threshold:
          type:
          - number
          - 'null'
          format: double
          description: The score from which a rollout passes, if not 1.
        package_version:
          type: string
          maxLength: 40
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - id
      - name
      - package_version
      - primary
      - run
      - status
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
    Model:
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        model:
          type: string
          description: PROVIDER/NAME.
        base_url:
          type: string
        api_key_env:
          type: string
        price:
          oneOf:
          - $ref: '#/components/schemas/StoredPrice'
          - type: 'null'
          description: Null for the list price.
        requests_per_minute:
          type:
          - integer
          - 'null'
        model_options:
          type: object
          additionalProperties: {}
      required:
      - api_key_env
      - base_url
      - id
      - model
      - model_options
      - name
      - price
      - requests_per_minute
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
        model:
          description: A stored model, or PROVIDER/NAME.
          minLength: 1
          title: Model
          type: string
        base_url:
          default: ''
          description: Admins only.
          title: Base Url
          type: string
        api_key_env:
          default: ''
          description: Admins only.
          title: Api Key Env
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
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
          description: US dollars.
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
    NewForkRequest:
      additionalProperties: false
      properties:
        event:
          description: Its sequence number. All before it is replayed, at no cost.
          exclusiveMaximum: 2147483648
          minimum: 1
          title: Event
          type: integer
        text:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: In place of that message or tool result. A model call without
            it is made again.
          title: Text
        model:
          default: ''
          description: 'To go on with: a stored model, or PROVIDER/NAME. By default
            the rollout''s own.'
          title: Model
          type: string
        base_url:
          default: ''
          description: Admins only.
          title: Base Url
          type: string
        api_key_env:
          default: ''
          description: Admins only.
          title: Api Key Env
          type: string
        price:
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
          description: US dollars, for the fork and its judges. By default as much
            as the rollout's run was given.
          title: Budget
      required:
      - event
      title: NewFork
      type: object
    NewGradingRequest:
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
        grader_options:
          additionalProperties: true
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
          description: A call for each criterion, one for them all, or one that scores
            a scenario's samples against each other.
          title: Judge Mode
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events, and its probabilities
            are not read.
          title: Judge Explains
          type: boolean
        judge_afresh:
          default: false
          description: Ask again what the judge has already answered.
          title: Judge Afresh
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
          description: A stored model, or PROVIDER/NAME.
          title: Judge
          type: string
        panel:
          description: More judges. A verdict is then the median of them all.
          items:
            type: string
          maxItems: 8
          title: Panel
          type: array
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
        extractor_base_url:
          default: ''
          description: Admins only.
          title: Extractor Base Url
          type: string
        extractor_api_key_env:
          default: ''
          description: Admins only.
          title: Extractor Api Key Env
          type: string
        extractor_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: The score from which a rollout passes, for pass@k where scores
            are not pass/fail.
          title: Threshold
        keep_primary:
          default: false
          description: Leave the run's primary grading as it is.
          title: Keep Primary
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
          title: Like
        budget:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: US dollars, for this grading alone. Without one, it spends
            from the run's budget.
          title: Budget
      title: NewGrading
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
    NewModelRequest:
      additionalProperties: false
      properties:
        base_url:
          default: ''
          title: Base Url
          type: string
        api_key_env:
          default: ''
          title: Api Key Env
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: Null for the list price.
        requests_per_minute:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Requests Per Minute
        model_options:
          additionalProperties: true
          title: Model Options
          type: object
        name:
          title: Name
          type: string
        model:
          description: PROVIDER/NAME.
          title: Model
          type: string
      required:
      - name
      - model
      title: NewModel
      type: object
    NewNoteRequest:
      additionalProperties: false
      properties:
        rollout:
          exclusiveMaximum: 9223372036854775808
          minimum: 1
          title: Rollout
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
          title: Event
        text:
          default: ''
          maxLength: 20000
          title: Text
          type: string
        tags:
          default: []
          items:
            type: string
          maxItems: 20
          title: Tags
          type: array
      required:
      - rollout
      title: NewNote
      type: object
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
        model:
          description: A stored model, or PROVIDER/NAME.
          minLength: 1
          title: Model
          type: string
        base_url:
          default: ''
          description: Admins only.
          title: Base Url
          type: string
        api_key_env:
          default: ''
          description: Admins only.
          title: Api Key Env
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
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
          description: US dollars.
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
    NewRunRequest:
      additionalProperties: false
      properties:
        protocol:
          allOf:
          - $ref: '#/components/schemas/ProtocolEnum'
          default: native
          description: 'How the model calls tools: with the provider''s own tool calls,
            or in text.'
          title: Protocol
        latency:
          allOf:
          - $ref: '#/components/schemas/LatencyEnum'
          default: measured
          description: What a model call costs on the simulated clock. Waits on rate
            limits never count.
          title: Latency
        latency_seconds:
          default: 1.0
          description: For a fixed latency.
          maximum: 3600
          minimum: 0
          title: Latency Seconds
          type: number
        notifications:
          allOf:
          - $ref: '#/components/schemas/NotificationsEnum'
          default: medium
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
          title: Delegate
        max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Max Tokens
        temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
          title: Temperature
        top_p:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1
            type: number
          - type: 'null'
          default: null
          title: Top P
        seed:
          anyOf:
          - minimum: 0
            type: integer
          - type: 'null'
          default: null
          title: Seed
        stop:
          anyOf:
          - items:
              minLength: 1
              type: string
            type: array
          - type: 'null'
          default: null
          title: Stop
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
          title: Reasoning Effort
        thinking_budget:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Thinking Budget
        logprobs:
          default: false
          title: Logprobs
          type: boolean
        json_schema:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          description: Asks for a reply that is JSON of this schema.
          title: Json Schema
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
        samples:
          default: 1
          maximum: 1000
          minimum: 1
          title: Samples
          type: integer
        limit:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Use only the suite's first rows.
          title: Limit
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
        strategy:
          default: single
          description: single, majority, best-of, synthesis, retry, reflect, iterate
            or guided. best-of:rubric names its way too.
          title: Strategy
          type: string
        attempts:
          anyOf:
          - maximum: 256
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The strategy's size.
          title: Attempts
        strategy_options:
          additionalProperties: true
          title: Strategy Options
          type: object
        prompts:
          additionalProperties:
            type: string
          description: In place of the strategy's own, by name.
          title: Prompts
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
          title: Attempts From
        environment:
          default: ''
          description: 'In place of each row''s own: its world, or else the tools
            that it declares.'
          title: Environment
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
          title: Max Steps
        agent:
          default: ''
          description: Local command line only. FILE.py:FUNCTION or a command, in
            place of a model.
          title: Agent
          type: string
        tools:
          default: ''
          description: Local command line only. A Python file whose functions are
            tools.
          title: Tools
          type: string
        mcp_server:
          default: ''
          description: Local command line only. A command or an address.
          title: Mcp Server
          type: string
        pass_env:
          description: Local command line only. The environment variables that the
            MCP server's command is given.
          items:
            type: string
          maxItems: 100
          title: Pass Env
          type: array
        cache:
          default: false
          description: Reuse the stored reply to an identical call, and store new
            ones.
          title: Cache
          type: boolean
        grader_options:
          additionalProperties: true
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
          description: A call for each criterion, one for them all, or one that scores
            a scenario's samples against each other.
          title: Judge Mode
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events, and its probabilities
            are not read.
          title: Judge Explains
          type: boolean
        judge_afresh:
          default: false
          description: Ask again what the judge has already answered.
          title: Judge Afresh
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
          description: A stored model, or PROVIDER/NAME.
          title: Judge
          type: string
        panel:
          description: More judges. A verdict is then the median of them all.
          items:
            type: string
          maxItems: 8
          title: Panel
          type: array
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
        extractor_base_url:
          default: ''
          description: Admins only.
          title: Extractor Base Url
          type: string
        extractor_api_key_env:
          default: ''
          description: Admins only.
          title: Extractor Api Key Env
          type: string
        extractor_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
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
        base_url:
          default: ''
          description: Admins only.
          title: Base Url
          type: string
        api_key_env:
          default: ''
          description: Admins only.
          title: Api Key Env
          type: string
        model_options:
          additionalProperties: true
          description: Admins only.
          title: Model Options
          type: object
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
        requests_per_minute:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Requests Per Minute
        helper_model:
          default: ''
          description: Plays sub-agents and a simulated user, and writes syntheses
            and hints. By default the run's own model.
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
          description: US dollars, for the model and its judges together.
          title: Budget
        name:
          default: ''
          maxLength: 200
          title: Name
          type: string
        model:
          default: ''
          description: A stored model, or PROVIDER/NAME.
          title: Model
          type: string
      required:
      - suite
      title: NewRun
      type: object
    NewSoundnessCheckRequest:
      additionalProperties: false
      properties:
        model:
          description: A stored model, or PROVIDER/NAME.
          minLength: 1
          title: Model
          type: string
        base_url:
          default: ''
          description: Admins only.
          title: Base Url
          type: string
        api_key_env:
          default: ''
          description: Admins only.
          title: Api Key Env
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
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
          description: US dollars.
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
    NewSweepRequest:
      additionalProperties: false
      properties:
        protocol:
          allOf:
          - $ref: '#/components/schemas/ProtocolEnum'
          default: native
          description: 'How the model calls tools: with the provider''s own tool calls,
            or in text.'
          title: Protocol
        latency:
          allOf:
          - $ref: '#/components/schemas/LatencyEnum'
          default: measured
          description: What a model call costs on the simulated clock. Waits on rate
            limits never count.
          title: Latency
        latency_seconds:
          default: 1.0
          description: For a fixed latency.
          maximum: 3600
          minimum: 0
          title: Latency Seconds
          type: number
        notifications:
          allOf:
          - $ref: '#/components/schemas/NotificationsEnum'
          default: medium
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
          title: Delegate
        max_tokens:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Max Tokens
        temperature:
          anyOf:
          - maximum: 10
            minimum: 0
            type: number
          - type: 'null'
          default: null
          title: Temperature
        top_p:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1
            type: number
          - type: 'null'
          default: null
          title: Top P
        seed:
          anyOf:
          - minimum: 0
            type: integer
          - type: 'null'
          default: null
          title: Seed
        stop:
          anyOf:
          - items:
              minLength: 1
              type: string
            type: array
          - type: 'null'
          default: null
          title: Stop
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
          title: Reasoning Effort
        thinking_budget:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Thinking Budget
        logprobs:
          default: false
          title: Logprobs
          type: boolean
        json_schema:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          description: Asks for a reply that is JSON of this schema.
          title: Json Schema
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
        samples:
          default: 1
          maximum: 1000
          minimum: 1
          title: Samples
          type: integer
        limit:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Use only the suite's first rows.
          title: Limit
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
        strategy:
          default: single
          description: single, majority, best-of, synthesis, retry, reflect, iterate
            or guided. best-of:rubric names its way too.
          title: Strategy
          type: string
        attempts:
          anyOf:
          - maximum: 256
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The strategy's size.
          title: Attempts
        strategy_options:
          additionalProperties: true
          title: Strategy Options
          type: object
        prompts:
          additionalProperties:
            type: string
          description: In place of the strategy's own, by name.
          title: Prompts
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
          title: Attempts From
        environment:
          default: ''
          description: 'In place of each row''s own: its world, or else the tools
            that it declares.'
          title: Environment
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
          title: Max Steps
        agent:
          default: ''
          description: Local command line only. FILE.py:FUNCTION or a command, in
            place of a model.
          title: Agent
          type: string
        tools:
          default: ''
          description: Local command line only. A Python file whose functions are
            tools.
          title: Tools
          type: string
        mcp_server:
          default: ''
          description: Local command line only. A command or an address.
          title: Mcp Server
          type: string
        pass_env:
          description: Local command line only. The environment variables that the
            MCP server's command is given.
          items:
            type: string
          maxItems: 100
          title: Pass Env
          type: array
        cache:
          default: false
          description: Reuse the stored reply to an identical call, and store new
            ones.
          title: Cache
          type: boolean
        grader_options:
          additionalProperties: true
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
          description: A call for each criterion, one for them all, or one that scores
            a scenario's samples against each other.
          title: Judge Mode
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events, and its probabilities
            are not read.
          title: Judge Explains
          type: boolean
        judge_afresh:
          default: false
          description: Ask again what the judge has already answered.
          title: Judge Afresh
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
          description: A stored model, or PROVIDER/NAME.
          title: Judge
          type: string
        panel:
          description: More judges. A verdict is then the median of them all.
          items:
            type: string
          maxItems: 8
          title: Panel
          type: array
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
        extractor_base_url:
          default: ''
          description: Admins only.
          title: Extractor Base Url
          type: string
        extractor_api_key_env:
          default: ''
          description: Admins only.
          title: Extractor Api Key Env
          type: string
        extractor_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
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
        base_url:
          default: ''
          description: Admins only.
          title: Base Url
          type: string
        api_key_env:
          default: ''
          description: Admins only.
          title: Api Key Env
          type: string
        model_options:
          additionalProperties: true
          description: Admins only.
          title: Model Options
          type: object
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
        requests_per_minute:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Requests Per Minute
        helper_model:
          default: ''
          description: Plays sub-agents and a simulated user, and writes syntheses
            and hints. By default the run's own model.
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
          description: US dollars, for the model and its judges together.
          title: Budget
        name:
          default: ''
          maxLength: 200
          title: Name
          type: string
        models:
          items:
            type: string
          maxItems: 16
          minItems: 1
          title: Models
          type: array
        strategies:
          description: A run for each. They share their independent attempts, and
            each takes the strategy options that it knows.
          items:
            type: string
          maxItems: 16
          title: Strategies
          type: array
        sizes:
          description: A run of each strategy with each number of attempts.
          items:
            maximum: 256
            minimum: 2
            type: integer
          maxItems: 16
          title: Sizes
          type: array
        reasoning_efforts:
          items:
            $ref: '#/components/schemas/ReasoningEffortsEnum'
          title: Reasoning Efforts
          type: array
        thinking_budgets:
          items:
            type: integer
          maxItems: 16
          title: Thinking Budgets
          type: array
      required:
      - suite
      - models
      title: NewSweep
      type: object
    NewTaxonomyRequest:
      additionalProperties: false
      properties:
        model:
          description: A stored model, or PROVIDER/NAME.
          minLength: 1
          title: Model
          type: string
        base_url:
          default: ''
          description: Admins only.
          title: Base Url
          type: string
        api_key_env:
          default: ''
          description: Admins only.
          title: Api Key Env
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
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
          description: US dollars.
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
          title: Protocol
        latency:
          allOf:
          - $ref: '#/components/schemas/LatencyEnum'
          default: instant
          description: What a step costs on a world's clock.
          title: Latency
        latency_seconds:
          default: 1.0
          description: For a fixed latency.
          maximum: 3600
          minimum: 0
          title: Latency Seconds
          type: number
        notifications:
          allOf:
          - $ref: '#/components/schemas/NotificationsEnum'
          default: medium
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
          title: Delegate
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
          description: A call for each criterion, one for them all, or one that scores
            a scenario's samples against each other.
          title: Judge Mode
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events, and its probabilities
            are not read.
          title: Judge Explains
          type: boolean
        judge_afresh:
          default: false
          description: Ask again what the judge has already answered.
          title: Judge Afresh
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
          description: A stored model, or PROVIDER/NAME.
          title: Judge
          type: string
        panel:
          description: More judges. A verdict is then the median of them all.
          items:
            type: string
          maxItems: 8
          title: Panel
          type: array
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
        extractor_base_url:
          default: ''
          description: Admins only.
          title: Extractor Base Url
          type: string
        extractor_api_key_env:
          default: ''
          description: Admins only.
          title: Extractor Api Key Env
          type: string
        extractor_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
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
    Note:
      type: object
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
          type:
          - integer
          - 'null'
          description: A sequence number, or null for the whole rollout.
        text:
          type: string
        tags:
          type: array
          items:
            type: string
        author:
          type:
          - string
          - 'null'
          description: Null for the local command line.
        created_at:
          type: string
      required:
      - author
      - created_at
      - event
      - id
      - rollout
      - run
      - tags
      - text
      - url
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
    PaginatedGradingList:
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
            $ref: '#/components/schemas/Grading'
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
    PaginatedModelList:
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
            $ref: '#/components/schemas/Model'
    PaginatedNoteList:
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
            $ref: '#/components/schemas/Note'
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
    PaginatedRowList:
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
            $ref: '#/components/schemas/Row'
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
    PaginatedSuiteList:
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
            $ref: '#/components/schemas/Suite'
    PaginatedSummaryList:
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
            $ref: '#/components/schemas/Summary'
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
    PatchedModelChangeRequest:
      additionalProperties: false
      properties:
        base_url:
          default: ''
          title: Base Url
          type: string
        api_key_env:
          default: ''
          title: Api Key Env
          type: string
        price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
          description: Null for the list price.
        requests_per_minute:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Requests Per Minute
        model_options:
          additionalProperties: true
          title: Model Options
          type: object
        name:
          default: ''
          title: Name
          type: string
        model:
          default: ''
          title: Model
          type: string
      title: ModelChange
      type: object
    PatchedTrainingMarkRequest:
      additionalProperties: false
      properties:
        for_training:
          title: For Training
          type: boolean
      required:
      - for_training
      title: TrainingMark
      type: object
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
    Preview:
      type: object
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
          type: array
          items:
            $ref: '#/components/schemas/GradedAs'
          description: Under the `answer` grader, the rows of each kind of target.
        prompt:
          type: array
          items: {}
          description: The first row's messages, as sent.
        unsent:
          type: array
          items:
            type: string
          description: Columns that the model is not sent.
        notes:
          type: array
          items:
            type: string
        template_notes:
          type: array
          items:
            type: string
        problems:
          type: array
          items:
            $ref: '#/components/schemas/Problem'
          description: With its worlds, as `evalhub check` finds them.
        rows:
          type: array
          items:
            $ref: '#/components/schemas/Row'
      required:
      - format
      - graded_as
      - grader
      - name
      - notes
      - problems
      - prompt
      - rows
      - size
      - template_notes
      - unsent
    PreviewFileRequest:
      type: object
      properties:
        target_is:
          allOf:
          - $ref: '#/components/schemas/TargetIsEnum'
          description: |-
            How targets name options, where the rows do not show it.

            * `index0` - index0
            * `index1` - index1
            * `letter` - letter
            * `text` - text
        file:
          type: string
          format: binary
        answers:
          type: string
          format: binary
          description: A second file, with each id's target.
        name:
          type: string
          minLength: 1
        sheet:
          type: string
          minLength: 1
        encoding:
          type: string
          minLength: 1
        system:
          type: string
          minLength: 1
        template:
          type: string
          minLength: 1
        input_column:
          type: string
          minLength: 1
        target_column:
          type: string
          minLength: 1
        id_column:
          type: string
          minLength: 1
        tags_column:
          type: string
          minLength: 1
        cluster_column:
          type: string
          minLength: 1
        tools_column:
          type: string
          minLength: 1
        rubric_column:
          type: string
          minLength: 1
        hint_column:
          type: string
          minLength: 1
        choices_column:
          type: string
          minLength: 1
        context_column:
          type: string
          minLength: 1
        image_column:
          type: string
          minLength: 1
      required:
      - file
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
    PreviewRowsRequest:
      type: object
      properties:
        target_is:
          allOf:
          - $ref: '#/components/schemas/TargetIsEnum'
          description: |-
            How targets name options, where the rows do not show it.

            * `index0` - index0
            * `index1` - index1
            * `letter` - letter
            * `text` - text
        name:
          type: string
          minLength: 1
        description:
          type: string
          minLength: 1
        grader:
          type: string
          minLength: 1
        rows:
          type: array
          items:
            type: object
            additionalProperties: {}
        system:
          type: string
          minLength: 1
        template:
          type: string
          minLength: 1
      required:
      - name
      - rows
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
          title: Input
          type: number
        cached:
          anyOf:
          - maximum: 1000000000.0
            minimum: 0
            type: number
          - type: 'null'
          default: null
          title: Cached
        output:
          maximum: 1000000000.0
          minimum: 0
          title: Output
          type: number
        cache_write:
          anyOf:
          - maximum: 1000000000.0
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: The input price, if not given.
          title: Cache Write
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
    Problem:
      type: object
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
    Progress:
      type: object
      properties:
        status:
          $ref: '#/components/schemas/RunStatus'
        reason:
          type:
          - string
          - 'null'
        rollouts:
          type: integer
        finished:
          type: integer
        graded:
          type: integer
        in_flight:
          type: boolean
          description: A paused run may still be waiting for calls that it has paid
            for.
        errors:
          type: integer
      required:
      - errors
      - finished
      - graded
      - in_flight
      - reason
      - rollouts
      - status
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
    PurposeEnum:
      enum:
      - scan
      - modes
      - probe
      type: string
      description: |-
        * `scan` - Scan
        * `modes` - Modes
        * `probe` - Probe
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
    ReasoningEffortsEnum:
      enum:
      - none
      - minimal
      - low
      - medium
      - high
      - xhigh
      - max
      type: string
    Record:
      type: object
      properties:
        suite:
          type: string
        suite_digest:
          type: string
        model: {}
        settings: {}
        package_version:
          type: string
      required:
      - model
      - package_version
      - settings
      - suite
      - suite_digest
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
    ResumptionRequest:
      additionalProperties: false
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
          title: Budget
        retry_errors:
          default: false
          description: Also repeat the rollouts and verdicts that ended in an error.
          title: Retry Errors
          type: boolean
        grading:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: The grading to carry on with. By default the primary one.
          title: Grading
        concurrency:
          anyOf:
          - maximum: 2048
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Concurrency
        api_key_env:
          default: ''
          description: Admins only.
          title: Api Key Env
          type: string
        judge_api_key_env:
          default: ''
          description: Admins only.
          title: Judge Api Key Env
          type: string
      title: Resumption
      type: object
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
          description: A call for each criterion, one for them all, or one that scores
            a scenario's samples against each other.
          title: Judge Mode
        judge_explains:
          default: false
          description: A local judge writes a reason and cites events, and its probabilities
            are not read.
          title: Judge Explains
          type: boolean
        judge_afresh:
          default: false
          description: Ask again what the judge has already answered.
          title: Judge Afresh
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
          description: A stored model, or PROVIDER/NAME.
          title: Judge
          type: string
        panel:
          description: More judges. A verdict is then the median of them all.
          items:
            type: string
          maxItems: 8
          title: Panel
          type: array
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
        extractor_base_url:
          default: ''
          description: Admins only.
          title: Extractor Base Url
          type: string
        extractor_api_key_env:
          default: ''
          description: Admins only.
          title: Extractor Api Key Env
          type: string
        extractor_price:
          anyOf:
          - $ref: '#/components/schemas/Price'
          - type: 'null'
          default: null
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
    Row:
      type: object
      properties:
        id:
          type: string
        key:
          type: string
          description: A hash of the input, target, options, tools and world.
        input:
          type: array
          items: {}
        target: {}
        choices:
          type: array
          items:
            type: string
          description: Its options, without their letters.
        tools:
          type: array
          items: {}
        world: {}
        tags:
          type: array
          items:
            type: string
        cluster:
          type: string
        hint:
          type: string
        metadata: {}
        rubric:
          type: array
          items:
            $ref: '#/components/schemas/RowCriterion'
      required:
      - choices
      - cluster
      - hint
      - id
      - input
      - key
      - metadata
      - rubric
      - tags
      - target
      - tools
      - world
    RowCriterion:
      type: object
      properties:
        text:
          type: string
        weight:
          type: number
          format: double
          default: 1.0
          description: Negative for something that should not happen.
        tags:
          type: array
          items:
            type: string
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
    StoredPrice:
      type: object
      description: US dollars per million tokens.
      properties:
        input:
          type: number
          format: double
        cached:
          type:
          - number
          - 'null'
          format: double
        output:
          type: number
          format: double
        cache_write:
          type:
          - number
          - 'null'
          format: double
      required:
      - cache_write
      - cached
      - input
      - output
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
    SuiteFileRequest:
      type: object
      properties:
        target_is:
          allOf:
          - $ref: '#/components/schemas/TargetIsEnum'
          description: |-
            How targets name options, where the rows do not show it.

            * `index0` - index0
            * `index1` - index1
            * `letter` - letter
            * `text` - text
        file:
          type: string
          format: binary
        answers:
          type: string
          format: binary
          description: A second file, with each id's target.
        name:
          type: string
          minLength: 1
        sheet:
          type: string
          minLength: 1
        encoding:
          type: string
          minLength: 1
        input_column:
          type: string
          minLength: 1
        target_column:
          type: string
          minLength: 1
        id_column:
          type: string
          minLength: 1
        tags_column:
          type: string
          minLength: 1
        cluster_column:
          type: string
          minLength: 1
        tools_column:
          type: string
          minLength: 1
        rubric_column:
          type: string
          minLength: 1
        hint_column:
          type: string
          minLength: 1
        choices_column:
          type: string
          minLength: 1
        context_column:
          type: string
          minLength: 1
        image_column:
          type: string
          minLength: 1
      required:
      - file
    SuiteRowsRequest:
      type: object
      properties:
        target_is:
          allOf:
          - $ref: '#/components/schemas/TargetIsEnum'
          description: |-
            How targets name options, where the rows do not show it.

            * `index0` - index0
            * `index1` - index1
            * `letter` - letter
            * `text` - text
        name:
          type: string
          minLength: 1
        description:
          type: string
          minLength: 1
        grader:
          type: string
          minLength: 1
        rows:
          type: array
          items:
            type: object
            additionalProperties: {}
      required:
      - name
      - rows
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
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
        status:
          $ref: '#/components/schemas/RunStatus'
        reason:
          type:
          - string
          - 'null'
          description: Why it is paused, waiting or failed.
        model:
          type: string
        suite:
          type: string
        imported_from:
          type:
          - string
          - 'null'
          description: The other tool that made it, if one did.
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
        reference_free:
          type: boolean
          description: Its scores show agreement with a model's synthesis.
        strategy:
          type:
          - string
          - 'null'
        attempts:
          type:
          - integer
          - 'null'
          description: The strategy's size.
        uses_feedback:
          type: boolean
          description: The grader told the strategy which attempts failed.
        extractor:
          type:
          - string
          - 'null'
          description: The model that read what the grader's rules did not.
        scenarios:
          type: integer
        suite_scenarios:
          type: integer
          description: More than `scenarios` where the run has a part of its suite.
        rollouts:
          type: integer
        finished:
          type: integer
          description: Those in error included.
        scored:
          type: integer
        scored_scenarios:
          type: integer
          description: The count behind the interval.
        grading_errors:
          type: integer
        unread:
          type:
          - integer
          - 'null'
          description: Rollouts with no answer found. They score 0. Null if the grading
            reads no answers.
        covers:
          type: object
          additionalProperties:
            type: string
          description: 'For each figure that covers only a part of the run or its
            suite, what part: {"score": "3 of the ..."}.'
        score:
          $ref: '#/components/schemas/Estimate'
        corrected:
          oneOf:
          - $ref: '#/components/schemas/Corrected'
          - type: 'null'
          description: The score, corrected for the judge's errors.
        clustered_stderr:
          type:
          - number
          - 'null'
          format: double
          description: Where scenarios have clusters.
        capabilities:
          oneOf:
          - $ref: '#/components/schemas/Capabilities'
          - type: 'null'
          description: Where rows have tags such as capability:time.
        pass_at_k:
          type:
          - object
          - 'null'
          additionalProperties:
            type: number
            format: double
        pass_all_k:
          type:
          - object
          - 'null'
          additionalProperties:
            type: number
            format: double
        fewest_samples:
          type:
          - integer
          - 'null'
          description: Of any scored scenario. For a larger k, pass@k and pass^k are
            bounds.
        mistakes:
          type: object
          additionalProperties:
            type: integer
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
          description: The mean for a rollout, without waits.
        each:
          type: object
          additionalProperties:
            type:
            - number
            - 'null'
            format: double
          description: Tokens, cost and latency for one rollout, over those that completed
            with no cached reply.
        model_calls:
          type:
          - integer
          - 'null'
        cached_calls:
          type: integer
        tool_calls:
          type:
          - integer
          - 'null'
        judge_cost_usd:
          type:
          - number
          - 'null'
          format: double
        budget_usd:
          type:
          - number
          - 'null'
          format: double
        spent_usd:
          type:
          - number
          - 'null'
          format: double
          description: What counts against the budget.
        estimated_usd:
          type: number
          format: double
          description: The part of that for calls whose cost never arrived.
        created_at:
          type: string
        warnings:
          type: array
          items:
            type: string
        errors:
          type: integer
      required:
      - attempts
      - budget_usd
      - cached_calls
      - capabilities
      - clustered_stderr
      - corrected
      - cost_usd
      - covers
      - created_at
      - each
      - errors
      - estimated_usd
      - extractor
      - fewest_samples
      - finished
      - grader
      - grading
      - grading_errors
      - id
      - imported_from
      - judge_cost_usd
      - latency_s
      - mistakes
      - model
      - model_calls
      - name
      - pass_all_k
      - pass_at_k
      - reason
      - reference_free
      - rollouts
      - scenarios
      - score
      - scored
      - scored_scenarios
      - spent_usd
      - status
      - strategy
      - suite
      - suite_scenarios
      - tokens
      - tool_calls
      - unread
      - url
      - uses_feedback
      - warnings
    Sweep:
      type: object
      properties:
        runs:
          type: array
          items:
            $ref: '#/components/schemas/Summary'
        url:
          type: string
          description: The page that compares them.
      required:
      - runs
      - url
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
    TargetIsEnum:
      enum:
      - index0
      - index1
      - letter
      - text
      type: string
      description: |-
        * `index0` - index0
        * `index1` - index1
        * `letter` - letter
        * `text` - text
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
      type: object
      properties:
        input:
          type:
          - integer
          - 'null'
          description: Without cached tokens.
        cache_read:
          type:
          - integer
          - 'null'
        cache_write:
          type:
          - integer
          - 'null'
        output:
          type:
          - integer
          - 'null'
        reasoning:
          type:
          - integer
          - 'null'
          description: A part of `output`.
        total:
          type:
          - integer
          - 'null'
      required:
      - cache_read
      - cache_write
      - input
      - output
      - reasoning
      - total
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
  securitySchemes:
    cookieAuth:
      type: apiKey
      in: cookie
      name: evalhub_session
    token:
      type: http
      scheme: bearer
