import pytest

from evalhub.accounts.models import User
from evalhub.accounts.services import add_user, create_link_path
from runs.models import Note, Verdict
from tests.app.test_review import label, next_for
from tests.support.runs import finished, rubric_of
from tests.support.scripted import verdict

USERS = "/admin/accounts/user/"


def change(pages, name, **fields):
    user = User.objects.get(username=name)
    body = {"username": name, "role": user.role, "is_active": "on"} | fields
    return pages.post(f"{USERS}{user.pk}/change/", {field: value for field, value in body.items() if value})


def admins():
    return list(User.objects.filter(role="admin", is_active=True).values_list("username", flat=True))


def reviewers():
    return sorted(Verdict.objects.exclude(reviewer="").values_list("reviewer", flat=True))


@pytest.fixture
def run(stored, judge):
    judge.replies(verdict("met"))
    return finished(1, rubric=rubric_of(right=1).rubric.name, judge="judge")


def test_labels_and_notes_follow_a_renamed_user(run, pages, api_as):
    ada = api_as("researcher")
    label(ada, item := next_for(ada, run), "met")
    ada.post("/api/v1/notes/", {"rollout": item["rollout"], "text": "Odd."}, "application/json")
    calibration = f"/api/v1/runs/{run.pk}/calibration/"
    assert ada.get(calibration).json()["reviewers"] == {"api-researcher": 1}
    assert change(pages, "api-researcher", username="ada").status_code == 302
    assert (ada.get(calibration).json()["reviewers"], Note.objects.get().author) == ({"ada": 1}, "ada")
    assert next_for(ada, run) is None
    label(ada, item, "not_met")
    assert reviewers() == ["ada"]


def test_a_name_under_which_another_has_labelled_is_refused(run, pages, api_as):
    ada = api_as("researcher")
    label(ada, item := next_for(ada, run), "met")
    label(ada, item, "not_met", reviewer="ben")
    assert "Choose another name" in change(pages, "api-researcher", username="ben").text
    assert reviewers() == ["api-researcher", "ben"]


def test_the_last_active_admin_is_not_demoted_deactivated_or_deleted(pages):
    retired, own = add_user("retired", "admin"), User.objects.get(username="admin")
    assert change(pages, "retired", is_active="").status_code == 302
    selected = {"action": "delete_selected", "_selected_action": [own.pk, retired.pk], "post": "yes"}
    answers = [
        change(pages, "admin", role="curator"),
        change(pages, "admin", is_active=""),
        pages.post(f"{USERS}{own.pk}/delete/", {"post": "yes"}),
        pages.post(USERS, selected),
    ]
    assert ["no active admin" in answer.text for answer in answers] == [True] * 4
    assert (admins(), User.objects.count()) == (["admin"], 2)


def test_an_admin_may_step_down_or_be_deleted_while_another_remains(pages):
    add_user("second", "admin")
    pages.post(f"{USERS}{add_user('third', 'admin').pk}/delete/", {"post": "yes"})
    change(pages, "admin", role="viewer")
    assert admins() == ["second"]


def test_a_first_sign_in_cancels_the_links_that_earlier_starts_left_in_the_log(client):
    user = add_user("admin", "admin")
    logged, used = create_link_path(user), create_link_path(user)
    assert client.get(used).url == "/"
    client.logout()
    assert client.get(logged).url == "/sign-in/"
