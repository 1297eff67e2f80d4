"""A document with its recovery and no window. Jobs run only on request, so a save can stay in flight."""

from concurrent.futures import Future

import numpy as np
from PySide6.QtCore import QCoreApplication

from wordscope import core
from wordscope.app.model.assets import load_asset
from wordscope.app.model.document import Document
from wordscope.app.model.library import AssetSource, ReaderOptions
from wordscope.app.model.recovery import Recovery
from wordscope.app.model.view import Scene
from wordscope.app.model.workspace import Workspace
from wordscope.core.errors import InputError
from wordscope.core.progress import Progress


class ManualExecutor:
    def __init__(self):
        self.calls = []

    def submit(self, function):
        self.calls.append((function, Future()))
        return self.calls[-1][1]

    def shutdown(self, cancel_futures):
        self.calls.clear()


class Instance:
    """Answers questions from `replies`, in order. An unexpected question fails the test."""

    def __init__(self, has_recovery=True, only_if_unsaved=False):
        self.workspace = Workspace()
        self.library = self.workspace.library
        self.workspace.jobs.executor = self.executor = ManualExecutor()
        self.replies = []
        self.messages = []
        self.errors = []
        self.is_running = True
        self.document = Document(self.workspace, self)
        self.recovery = Recovery(self.document, has_recovery)
        self.recovery._timer.blockSignals(True)
        self.workspace.jobs.failed.connect(lambda error: self.errors.append(error))
        self.workspace.status_reported.connect(lambda message: self.messages.append(message))
        self.recovery.restore_state(only_if_unsaved)
        self.finish_jobs()

    def ask_question(self, title, text, *answers):
        self.messages.append(title)
        return answers[answers.index(self.replies.pop(0))]

    def ask_save_path(self, kind, title, name):
        return self.replies.pop(0)

    def finish_jobs(self):
        while self.executor.calls:
            function, future = self.executor.calls.pop(0)
            future.set_result(function())
            QCoreApplication.sendPostedEvents(self.workspace.jobs)
        for source in list(self.library.pending_sources):
            self.library.add_asset(load_asset(source, Progress()))
        assert all(isinstance(error, InputError) for error in self.errors), self.errors

    def run_command(self, command, *replies):
        self.replies = list(replies)
        command()
        self.finish_jobs()
        assert not self.replies

    def save_workspace(self, *replies):
        self.run_command(self.document.save_workspace, *replies)

    def open_workspace(self, path, *replies):
        self.run_command(lambda: self.document.open_workspace(path), *replies)

    def open_asset(self, kind, path):
        self.workspace.add_asset(load_asset(AssetSource(kind, path.name, (path,)), Progress()))

    def paste_text(self, text):
        name = self.library.create_unique_name("corpus", "Pasted text")
        asset = load_asset(AssetSource("corpus", name, (), ReaderOptions(text=text)), Progress())
        self.workspace.add_asset(asset)
        return asset

    def capture_scene(self, name):
        self.workspace.leave_tour()
        self.workspace.set_scenes([*self.workspace.scenes, Scene(name, "", self.workspace.view)])

    def train_model(self, word="a"):
        return self.workspace.add_trained_model(
            "vectors", "mine", core.Embedding.of([word, *"xyz"], np.eye(4))
        )

    def list_scene_names(self):
        return [scene.name for scene in self.workspace.own_scenes]

    def shut_down(self):
        self.is_running = False
        self.workspace.jobs.close()
        self.recovery.save_on_exit()

    def quit(self, *replies):
        self.run_command(lambda: self.document.confirm_quitting(self.shut_down), *replies)

    def crash(self):
        """End after one more autosave."""
        self.finish_jobs()
        self.run_command(self.recovery.autosave_state)
        self.is_running = False
        self.workspace.jobs.close()
        self.recovery.release_locks()
