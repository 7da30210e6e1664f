"""Exports, rewards and training on a server."""

from evalhub.cli.hub import Document, SuitePath
from evalhub.cli.remote_auditing import RemoteAuditing
from evalhub.cli.teaching import Rubric, Teaching
from evalhub.operations import training as requests


class RemoteTeaching(RemoteAuditing, Teaching):
    def signal(self, run: str, fields: Document) -> Document:
        return self._get(f"runs/{self._id(run)}/signal/", **fields)

    def credit(self, rollout: int, fields: Document) -> Document:
        return self._get(f"rollouts/{rollout}/credit/", **fields)

    def rewards(self, rubric: Rubric, fields: Document) -> Document:
        body = requests.RewardRequest.parse(fields).model_dump(exclude_unset=True)
        return self._post("rewards/", body | {"rubric": self._stored(rubric)})

    def stored_rubric(self, rubric: Rubric) -> str:
        return self._stored(rubric)

    def start_training(self, suite: str | SuitePath, rubric: Rubric, fields: Document) -> Document:
        return self._post("trainings/", self._body(requests.NewTraining, suite, rubric, fields))

    def trainings(self) -> list[Document]:
        return self._api.every("trainings/")

    def training(self, training: int) -> Document:
        return self._get(f"trainings/{training}/")

    def cancel_training(self, training: int) -> Document:
        return self._post(f"trainings/{training}/cancel/", {})

    def resume_training(self, training: int, fields: Document) -> Document:
        return self._post(f"trainings/{training}/resume/", fields)

    def evaluate_training(self, training: int, fields: Document) -> Document:
        return self._post(f"trainings/{training}/evaluate/", fields)

    def delete_training(self, training: int) -> None:
        self._api.send("DELETE", f"trainings/{training}/")
