"""The courier's jobs for received files: the download, expiry, and the deletion of a provider's copy."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from turnline.conversation.files import MAX_FILE_BYTES, FileDownload, FileJob, FileReference, ProviderFileDeletion
from turnline.conversation.inputs import Input, Route, TimerInput
from turnline.delivery.timers import schedule_job
from turnline.errors import Transient, WriteConflictError
from turnline.ids import compute_digest
from turnline.providers.credentials import MissingCredentialsError
from turnline.providers.downloads import DownloadError, build_size_error, download_file, load_provider_files
from turnline.providers.outbound import ProviderRequestError
from turnline.queue import enqueue_jobs
from turnline.runtime import Runtime
from turnline.store import files, keys
from turnline.store.conversations import AnchorOwner, read_person_and_snapshot
from turnline.store.files import StoredFile
from turnline.store.outbox import ReceiptNotFoundError, TaskProgress, read_outboxes
from turnline.store.table import Store, execute_write

DOWNLOAD_RETRY_DELAYS = (timedelta(seconds=15), timedelta(minutes=1), timedelta(minutes=3))
DELETION_RETRY_DELAYS = (timedelta(minutes=5), timedelta(hours=1), timedelta(hours=12))


def process_file_job(runtime: Runtime, job: FileJob) -> None:
    if isinstance(job, FileDownload):
        _process_download(runtime, job)
    else:
        _delete_provider_copy(runtime, job)


def _process_download(runtime: Runtime, job: FileDownload) -> None:
    """Store the file or report its failure. Every step can be repeated after a crash."""
    store = runtime.store
    file = files.read_file(store, job.anchor, job.file_id)
    if file and file.status == "pending":
        try:
            result = _store_content(runtime, file)
        except DownloadError as error:
            if error.is_retryable and _schedule_retry(runtime, job, DOWNLOAD_RETRY_DELAYS):
                return
            result = file.model_copy(update={"failure": error.failure})
        try:
            execute_write(store, files.build_file_write(store, result))
            file = result
        except WriteConflictError:  # The person was erased, or a duplicate of this job finished first.
            file = files.read_file(store, job.anchor, job.file_id)
    if file and file.failure:
        _report_failure(runtime, file)
    if not file or file.failure:
        # Erasure deletes the item and then the objects, so an object that it missed is deleted here.
        files.delete_object(store, files.build_object_key(job.anchor, job.file_id))
    if file and not file.reference.source:
        files.delete_object(store, files.build_upload_key(file.route.address, job.file_id))


def _store_content(runtime: Runtime, file: StoredFile) -> StoredFile:
    """Write the content of `file` to the bucket, and return `file` with its type and size. Raises DownloadError."""
    from turnline.store.file_types import UNSUPPORTED_TYPE_DETAIL, detect_allowed_type  # Expiry does not need it.

    reference = file.reference
    try:
        content = _read_content(runtime, file)
        if not (content_type := detect_allowed_type(content, reference.declared_type)):
            raise DownloadError("unsupported", UNSUPPORTED_TYPE_DETAIL)
        if reference.kind == "photo" and not content_type.startswith("image/"):
            raise DownloadError("unsupported", f"It was sent as a picture, but its content is {content_type}.")
        files.write_object(runtime.store, files.build_object_key(file.anchor, reference.id), content)
    except Transient as error:
        raise DownloadError("unavailable", f"An AWS request failed ({error}).", is_retryable=True) from None
    return file.model_copy(update={"content_type": content_type, "size": len(content)})


def _read_content(runtime: Runtime, file: StoredFile) -> bytes:
    if file.reference.source:
        return download_file(runtime, file.agent, file.route, file.reference.source)
    content = files.read_object(runtime.store, files.build_upload_key(file.route.address, file.reference.id))
    if content is None:
        raise DownloadError("unavailable", "The upload no longer exists.")
    if len(content) > MAX_FILE_BYTES:
        raise build_size_error()
    return content


def _schedule_retry(runtime: Runtime, job: FileJob, delays: tuple[timedelta, ...]) -> bool:
    """Schedule `job` again, or return False if it has used all of `delays`."""
    if job.failure_count >= len(delays):
        return False
    retry = job.model_copy(update={"failure_count": job.failure_count + 1})
    schedule_job(runtime, runtime.clock.now() + delays[job.failure_count], retry)
    return True


def _report_failure(runtime: Runtime, file: StoredFile) -> None:
    """Add the failure to the receipt of the turn that received `file`, and enqueue the turn that announces it."""
    assert file.failure
    file_id = file.reference.id
    progress = TaskProgress(state="sent", error=f"A file could not be stored. {file.failure.detail}")
    with suppress(ReceiptNotFoundError):
        for outbox in read_outboxes(runtime.store, [file.turn]):
            tasks = outbox.iter_tasks()
            paths = [path for path, task in tasks if isinstance(task, FileDownload) and task.file_id == file_id]
            while paths and not outbox.try_update_progress({paths[0]: progress}):
                pass
    if not (route := _find_current_route(runtime.store, file)):
        return
    content = TimerInput(purpose="file_failure", about=file_id, file_failure=file.failure)
    input_id = compute_digest(content.purpose, file_id)
    enqueue_jobs(
        runtime,
        [Input(agent=file.agent, id=input_id, route=route, content=content, stamp=file.stamp, test=file.test)],
    )


def _find_current_route(store: Store, file: StoredFile) -> Route | None:
    """Return `file.route`, or the conversation's route if the sender's address has changed. None after an erasure."""
    if not (owner := store.main.read(keys.build_anchor_key(file.anchor), AnchorOwner)):
        return None
    person, snapshot = read_person_and_snapshot(store, owner.person_id, file.agent)
    is_address_changed = person is not None and file.route.address not in person.addresses
    return snapshot.route if snapshot and is_address_changed else file.route


def delete_expired_files(runtime: Runtime, anchor: str, cutoff: datetime) -> None:
    """Delete the expired files that the conversation `anchor` received before `cutoff`, and the providers' copies."""
    candidates = [file for file in files.list_files(runtime.store, anchor) if file.received_at < cutoff]
    expired_files = files.select_expired_files(runtime.store, candidates)
    enqueue_provider_deletions(runtime, expired_files)
    for file in expired_files:
        files.delete_file(runtime.store, file)


def enqueue_provider_deletions(runtime: Runtime, deleted_files: Iterable[StoredFile]) -> None:
    jobs = (_build_deletion(file.agent, file.route, file.reference) for file in deleted_files)
    enqueue_jobs(runtime, filter(None, jobs))


def enqueue_input_deletions(runtime: Runtime, dropped: Input) -> None:
    """Delete the provider's copies of the files in `dropped`. They have no items, so erasure did not find them."""
    enqueue_jobs(runtime, filter(None, (_build_deletion(dropped.agent, dropped.route, file) for file in dropped.files)))


def _build_deletion(agent_id: str, route: Route, reference: FileReference) -> ProviderFileDeletion | None:
    """Return None if the provider has no copy that can be deleted."""
    if reference.source and (provider := load_provider_files(route.provider)) and provider.delete_file:
        return ProviderFileDeletion(agent=agent_id, provider=route.provider, source=reference.source)
    return None


def _delete_provider_copy(runtime: Runtime, job: ProviderFileDeletion) -> None:
    """After the last retry this raises Transient, so that the job is dead-lettered and raises the alarm."""
    provider = load_provider_files(job.provider)
    assert provider
    assert provider.delete_file
    with suppress(MissingCredentialsError, ProviderRequestError):
        if provider.delete_file(runtime, job.agent, job.source):
            return
    if not _schedule_retry(runtime, job, DELETION_RETRY_DELAYS):
        raise Transient(f'The provider "{job.provider}" did not delete its copy of a file.')
