"""The exceptions that the client raises."""


class Problem(Exception):
    """The service rejected a request. `code` is stable; `detail` gives the cause and remedy."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(status, code, detail)
        self.status, self.code, self.detail = status, code, detail

    def __str__(self) -> str:
        return f"{self.detail} ({self.code})"


class JobFailed(Problem):
    """A job was accepted, and then failed or was cancelled."""

    def __init__(self, status: int, code: str, detail: str, job_id: str) -> None:
        super().__init__(status, code, detail)
        self.args, self.job_id = (*self.args, job_id), job_id
