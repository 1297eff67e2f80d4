"""Nothing that the user made is lost or overwritten without a question, whatever the order of commands."""

import itertools
import os
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tests.app.model.instance import Instance
from wordscope import core
from wordscope.app.model.workspace_file import read_workspace

INDICES = st.integers(0, 1)


def list_work(scenes=(), assets=(), sources=()):
    """Return the unique markers: scene names, each model's first word, entity types and pasted texts."""
    markers = {scene.name for scene in scenes} | {source.options.text for source in sources}
    for asset in assets:
        if asset.kind == "corpus" and not asset.is_bundled:
            markers.add(asset.value.vocabulary.words[0].upper())
        elif not asset.is_bundled:
            markers.update(asset.value.words[:1] if asset.kind == "vectors" else asset.value.gold.types)
    return markers


def read_work(path):
    if not path.exists():
        return set()
    if path.suffix == ".wsw":
        contents = read_workspace(path)
        return list_work(contents.scenes, contents.packed_assets, contents.sources)
    return set(core.load(path).words if path.suffix == ".wsv" else core.read_labelled(path).gold.types)


class RandomUser(Instance):
    """Answers at random, and releases the work that a destructive answer gives up."""

    def __init__(self, machine):
        self.machine = machine
        super().__init__()

    def ask_question(self, title, text, *answers):
        machine = self.machine
        answer = machine.random.choice(answers)
        names = [text.parameters.get("text", text).parameters.get("name")]
        if answer == "Discard all":
            machine.work -= list_work(self.workspace.own_scenes, self.document.unsaved_assets)
        elif answer == "Discard" and title == "Save the workspace?":
            machine.work -= list_work(self.workspace.own_scenes)
        elif answer == "Discard" and "was not saved" in title:
            machine.work -= self.saving_work
        elif answer in ("Discard", "Close it"):
            machine.work -= list_work(assets=[asset for asset in self.library if asset.name in names])
        elif answer == "Replace":
            machine.work -= read_work(machine.directory / names[0])
        return answer

    def ask_save_path(self, kind, title, name):
        machine = self.machine
        existing_paths = sorted(machine.directory.glob(f"M*{Path(name).suffix}"))
        if existing_paths and machine.random.random() < 0.4:  # The file dialog has asked about replacing it.
            path = machine.random.choice(existing_paths)
            machine.work -= read_work(path) - list_work(self.workspace.own_scenes, self.library)
            return path
        return machine.directory / (machine.create_marker() + Path(name).suffix)


class DocumentMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.directory = Path(tempfile.mkdtemp(dir=self.root))
        os.environ["WORDSCOPE_HOME"] = str(self.directory)
        (self.directory / "tags.conll").write_text("Paris B-LOC\n" + "word O\n" * 60)
        self.counter = itertools.count(1)
        self.work = set()
        self.users = [RandomUser(self), RandomUser(self)]

    def create_marker(self):
        return f"M{next(self.counter)}"

    def add_work(self):
        self.work.add(marker := self.create_marker())
        return marker

    @rule(index=INDICES, random=st.randoms(use_true_random=True))
    def run_random_command(self, index, random):
        self.random = random
        user = self.users[index]
        getattr(self, random.choice([name for name in dir(self) if name.startswith("do_")]))(user)
        if random.random() < 0.6:
            user.finish_jobs()
        if not user.is_running:
            self.users[index] = RandomUser(self)

    def do_capture(self, user):
        user.capture_scene(self.add_work())

    def do_train(self, user):
        user.train_model(self.add_work())

    def do_paste(self, user):
        user.paste_text(self.add_work())

    def do_undo(self, user):
        """Undo or redo. Either gives up the scenes and tags that it removes, but no model or text."""
        workspace = user.workspace
        old_work = list_work(workspace.own_scenes, user.library.list_assets("labelled"))
        self.random.choice([workspace.undo_change, workspace.undo_change, workspace.redo_change])()
        new_work = list_work(workspace.own_scenes, user.library.list_assets("labelled"))
        self.work = (self.work - old_work) | (self.work & new_work) | (new_work - old_work)

    def do_save_as(self, user):
        user.document.save_workspace(asks_path=True)

    def do_correct(self, user):
        if (
            user.workspace.get_asset("labelled").is_bundled
            if user.workspace.find_active_asset("labelled")
            else True
        ):
            if user.library.find_asset("labelled", "tags.conll"):
                return
            user.open_asset("labelled", self.directory / "tags.conll")
        asset = user.workspace.get_asset("labelled")
        index = asset.value.gold.get_names().index("O")
        user.workspace.edit_asset(asset, asset.value.set_entity(index, index + 1, self.add_work()))

    def do_save_asset(self, user):
        asset = user.workspace.find_active_asset(self.random.choice(["vectors", "labelled"]))
        if asset and not asset.is_bundled:
            user.document.save_asset(asset.kind)

    def do_close(self, user):
        if assets := [asset for asset in user.library if not asset.is_bundled]:
            user.document.close_asset(self.random.choice(assets))

    def do_save(self, user):
        user.document.save_workspace()

    def do_capture_and_save(self, user):
        self.do_capture(user)
        self.do_save(user)

    def do_create(self, user):
        user.document.create_workspace()

    def do_open(self, user):
        if paths := sorted(self.directory.glob("*.wsw")):
            user.document.open_workspace(self.random.choice(paths))

    def do_tour(self, user):
        user.document.open_tour("analogies")

    def do_quit(self, user):
        user.quit()

    def do_crash(self, user):
        user.crash()

    @invariant()
    def check_that_all_work_exists(self):
        missing = set(self.work)
        for user in self.users:
            file = user.document.file
            missing -= list_work(user.workspace.own_scenes, user.library)
            if user.document.saves.is_busy and file.saving_content:
                user.saving_work = list_work(file.saving_content[0])
            elif not user.document.saves.is_busy:
                user.saving_work = set()
            missing -= user.saving_work
        paths = list(self.directory.glob("*.*"))
        for user in self.users:  # Only the autosaves that a window offers count.
            paths += [
                path for orphan in user.recovery.orphans for path in orphan.autosave.directory.iterdir()
            ]
        for path in paths:
            if missing:
                missing -= read_work(path)
        assert not missing

    def teardown(self):
        for user in self.users:
            user.workspace.jobs.close()
            user.recovery.release_locks()


def test_no_work_is_lost_without_a_question(qapp, tmp_path):
    DocumentMachine.root = tmp_path
    options = settings(
        max_examples=30, stateful_step_count=50, deadline=None, derandomize=True, phases=["generate"]
    )
    run_state_machine_as_test(DocumentMachine, settings=options)
