"""What differs from one system to another, imitated."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pygame
import pytest
from pygame.event import Event

from eigenloom.client import EigenloomError
from eigenloom.client.window import has_display
from eigenloom.client.window.desktop import clipboard_text


def test_macos_refuses_a_window_off_the_main_thread_instead_of_crashing(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with ThreadPoolExecutor() as pool, pytest.raises(EigenloomError, match="main thread"):
        pool.submit(has_display).result()


def test_on_macos_the_help_names_cmd_and_it_works(user, monkeypatch):
    user.type("r")
    user.press(pygame.K_z, pygame.KMOD_LGUI)
    assert user.state.can_redo
    monkeypatch.setattr(sys, "platform", "darwin")
    user.type("?", wait=False)
    assert "Cmd+Z, Cmd+Y" in user.texts
    assert "Ctrl" not in " ".join(user.texts)


@pytest.mark.parametrize(
    ("held", "typed"), [(pygame.KMOD_LCTRL, ""), (pygame.KMOD_LCTRL | pygame.KMOD_RALT, "1")]
)
def test_ctrl_types_nothing_but_the_altgr_of_windows_does(user, held, typed):
    user.press(pygame.K_RIGHT)
    user.send(Event(pygame.KEYDOWN, key=pygame.K_1, mod=held), Event(pygame.TEXTINPUT, text="1"))
    editor = user.controller.interaction.editor
    assert (editor.text if editor else "") == typed


def test_the_clipboard_of_windows_is_read_to_its_first_null(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(pygame.scrap, "init", lambda: None)
    content = "C:\\顔\\é.jpg\0".encode("utf-16-le") + b"\x01\xd8\x07"
    monkeypatch.setattr(pygame.scrap, "get", lambda _: content)
    assert clipboard_text() == "C:\\顔\\é.jpg"
