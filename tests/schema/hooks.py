"""Gives generated requests a real caller and real things to act on, so that they get past 401 and 404."""

import io
import os
import re
import threading
import uuid
import wave
from collections import Counter
from datetime import datetime, timedelta

import requests
import schemathesis

SERVER = os.environ["SERVER"]
ADMIN = {"Authorization": f"Bearer {os.environ['ADMIN_KEY']}"}
PASSWORD = "a long enough password"
ANSWER = {"text": "An index trades slower writes for faster reads."}
REMARK = {"turn": 1, "text": "Why?"}
SHEET = "question\nWhat is a commit?\n"
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")

session = requests.Session()
calls: Counter[str] = Counter()


def send(method, path, headers, body=None):
    reply = session.request(method, SERVER + path, headers=headers, json=body, timeout=60)
    reply.raise_for_status()
    return reply.json()


def new_member():
    name = uuid.uuid4().hex
    made = send("POST", "/v1/admin/members", ADMIN, {"name": name, "tokens": 100})
    return made["id"], {"Authorization": f"Bearer {made['access_token']}"}


def new_interview(member):
    """Its first turn is graded, and its second is open."""
    interview = send("POST", "/v1/interviews", member, {"topic": "databases", "questions": 3})["id"]
    send("PUT", f"/v1/interviews/{interview}/answers/1", member, ANSWER)
    send("GET", f"/v1/interviews/{interview}/answers/1?wait=50", member)
    return interview


def with_asides(member):
    """Its first question is a stock one, and has had a remark."""
    interview = send("POST", "/v1/interviews", member, {"custom_topic": "Queues", "questions": 2})["id"]
    send("PUT", f"/v1/interviews/{interview}/remarks/1", member, REMARK)
    send("GET", f"/v1/interviews/{interview}/remarks/1?wait=50", member)
    return interview


def soon():
    """Only ten assignments may be open at once."""
    return (datetime.now().astimezone() + timedelta(seconds=2)).isoformat()


def new_topic():
    name = uuid.uuid4().hex
    session.post(f"{SERVER}/v1/admin/topics?name={name}.csv", SHEET, headers=ADMIN, timeout=60).raise_for_status()
    return name


def aim_at_the_group(label, case):
    """Gives whether the operation was one of the leader's that needs something to act on."""
    if label == "POST /v1/admin/topics":
        case.query, case.body, case.media_type = {"name": "git.csv"}, SHEET, "text/plain"
    elif label == "DELETE /v1/admin/topics/{topic}":
        case.path_parameters["topic"] = new_topic()
    elif label == "DELETE /v1/admin/members/{id}":
        case.path_parameters["id"] = new_member()[0]
    elif label == "DELETE /v1/admin/invitations/{invitation}":
        send("POST", "/v1/admin/invitations", ADMIN, {})
        case.path_parameters["invitation"] = send("GET", "/v1/admin/invitations", ADMIN)["invitations"][0]["id"]
    elif label == "POST /v1/admin/assignments/{id}/close":
        made = send("GET", "/v1/admin/group", ADMIN)["assignments"]
        made = made or [send("POST", "/v1/admin/assignments", ADMIN, valid_body("POST /v1/admin/assignments"))]
        case.path_parameters["id"] = made[0]["id"]
    else:
        return False
    return True


def silence():
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes(bytes(3200))
    return file.getvalue()


def valid_body(label):
    """For the operations whose valid bodies no schema can describe."""
    if label == "POST /v1/interviews":
        return {"topic": "databases", "questions": 2}
    if "/remarks/" in label:
        return REMARK
    if label.endswith("/points"):
        return {"made": [1]}
    if label == "POST /v1/admin/assignments":
        return {"topic": "databases", "due_at": soon()}
    if label == "PUT /v1/admin/bill/terms":
        return {}
    if label == "POST /v1/me/import":
        return send("GET", "/v1/me/export", READER[1])
    if label == "POST /v1/transcriptions":
        return silence()
    if label == "PUT /v1/me/password":
        return {"password": PASSWORD}
    if label in ("POST /v1/members", "POST /v1/session", "POST /v1/links/check"):
        link = send("POST", "/v1/admin/invitations", ADMIN, {})["url"].partition("=")[2]
        if label == "POST /v1/links/check":
            return {"link": link}
        login = {"name": uuid.uuid4().hex, "password": PASSWORD}
        if label == "POST /v1/members":
            return {"link": link, **login}
        send("POST", "/v1/members", {"Origin": SERVER}, {"link": link, **login})
        return login
    return None


@schemathesis.serializer("audio/wav")
def wav(_context, value):
    return value if isinstance(value, bytes) else str(value).encode(errors="replace")


READER = new_member()
READ_INTERVIEW = new_interview(READER[1])


@schemathesis.hook
def before_call(_context, case, _kwargs):
    label, path, parameters = case.operation.label, case.operation.path, case.path_parameters
    is_admin = path.startswith(("/v1/admin/", "/metrics"))
    # A change may revoke its key or use up its interview, so each gets its own.
    is_stream = path.endswith("/events")
    reads = (label.startswith("GET") and not is_stream) or is_admin
    member_id, member = READER if reads else new_member()
    case.headers.update({"Origin": SERVER, **(ADMIN if is_admin else member)})
    if case.method.upper() != case.operation.method.upper():
        return

    calls[label] += 1
    if calls[label] % 4 == 0 or aim_at_the_group(label, case):
        return
    if UUID.fullmatch(str(parameters.get("id"))):
        parameters["id"] = member_id if is_admin else READ_INTERVIEW if reads else new_interview(member)
        if "/remarks/" in path or "/questions/" in path:
            parameters["id"] = with_asides(member)
            if reads and "/questions/" in path:
                send("PUT", f"/v1/interviews/{parameters['id']}/questions/1", member)
                send("GET", f"/v1/interviews/{parameters['id']}/questions/1?wait=50", member)
        if is_stream:
            # A stream ends only with its interview.
            url = f"{SERVER}/v1/interviews/{parameters['id']}"
            threading.Timer(0.5, requests.delete, [url], {"headers": member, "timeout": 60}).start()
    if "n" in parameters and calls[label] % 4 != 3:
        parameters["n"] = calls[label] % 4
    if calls[label] % 10 == 1 and (body := valid_body(label)):
        case.body = body
        if isinstance(body, bytes):
            case.query, case.media_type = {}, "audio/wav"


@schemathesis.hook
def after_call(_context, case, response):
    if case.operation.label == "PUT /v1/admin/bill/terms":
        # A budget would fail every later answer.
        send("PUT", "/v1/admin/bill/terms", ADMIN, {})
    if response.status_code < 300:
        with open("succeeded", "a") as file:
            print(case.operation.label, file=file)
