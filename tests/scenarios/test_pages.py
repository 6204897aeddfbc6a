"""The pages, in Chromium. With UFET_SHOTS set to a folder, screenshots are left there."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
UFET = os.environ["UFET_BIN"]
HOSTILE = "</script><img src=x onerror=alert(1)>\"'&amp;"


class Pages(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        browser = self.enterContext(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium")
        )
        self.addCleanup(browser.close)
        self.page = browser.new_page(viewport={"width": 1100, "height": 620})
        self.faults, self.requests = [], []
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def tearDown(self):
        self.assertEqual(self.faults, [])
        expect(self.page.locator("img")).to_have_count(0)

    def write(self, name, *rows):
        (self.folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return name

    def show(self, *arguments):
        """Opens the page that a command writes, which must ask for nothing else."""
        subprocess.run([UFET, *arguments, "page.html"], cwd=self.folder, check=True, stdout=-1)
        self.requests.clear()
        self.page.goto((self.folder / "page.html").as_uri())
        self.assertEqual(len(self.requests), 1)

    def shoot(self, name):
        if folder := os.environ.get("UFET_SHOTS"):
            self.page.screenshot(path=f"{folder}/{name}.png")

    def test_a_document_shows_an_entity_with_its_mentions(self):
        article = ROOT / "examples/article.txt"
        self.show("annotate", article, "--out")
        self.assertEqual(self.page.locator(".text").text_content(), article.read_text())
        self.page.locator("mark", has_text="Ingrid Solheim").first.click()
        expect(self.page.locator("li.chosen")).to_contain_text("person")
        self.assertIn("She", self.page.locator("mark.chosen").all_text_contents())
        self.shoot("document")

        text = f"Ann Lee wrote {HOSTILE} to <b>Bo</b>."
        self.show("annotate", self.write("odd.jsonl", {"id": HOSTILE, "text": text}), "--out")
        self.assertEqual(self.page.locator(".text").text_content(), text)
        expect(self.page.locator("h1")).to_contain_text(HOSTILE)

    def test_domains_are_searched_by_level_and_show_neighbours(self):
        self.show("view", "--out")
        self.page.fill("#search", "Coach")
        expect(self.page.locator("#domains li").first).to_contain_text("coach")
        expect(self.page.locator("#label h1")).to_have_text("coach")
        self.page.fill("#search", "doctor")
        self.shoot("domains")

        levels = [{"preference": 0.5, "converged": True, "clusters": [["cat", HOSTILE], ["x"]]}]
        domains = {"version": 1, "domains": [["cat", HOSTILE], ["a", "b"]], "levels": levels}
        graph = {"version": 1, "edges": [{"a": "cat", "b": HOSTILE, "score": 0.9}]}
        files = ["--domains", self.write("d", domains), "--neighbours", self.write("n", graph)]
        self.show("view", *files, "--out")
        expect(self.page.locator("#domains li")).to_have_count(2)
        self.page.select_option("#level", label="preference 0.5")
        expect(self.page.locator("#domains li")).to_have_count(1)
        self.page.locator("#domains button", has_text="cat").click()
        expect(self.page.locator("#neighbours button")).to_have_text(HOSTILE)

    def test_the_report_has_the_curve_the_frequencies_and_each_step(self):
        gold = {"text": "it", "start": 0, "end": 2, "labels": ["a", HOSTILE]}
        added = {"label": HOSTILE, "score": 0.3, "reason": "missing", "of": "domain:0"}
        removed = {"label": "b", "score": 0.6, "reason": "neighbour", "of": "a"}
        row = {"types": [{"label": "a", "score": 0.9}, added], "removed": [removed]}
        self.show("eval", "--gold", self.write("g", gold), "--pred", self.write("p", row), "--html")
        points = self.page.locator("polyline").get_attribute("points").split()
        self.assertEqual(points, ["200.0,0.0", "400.0,0.0"])

        def cells(start):
            row = self.page.locator("tr", has_text=start).locator("td")
            return [text.strip() for text in row.all_text_contents()]

        self.assertEqual(cells("1 to 4")[:5], ["1 to 4", "2", "100.0", "100.0", "100.0"])
        self.assertEqual(cells("missing"), ["missing", "added", "1", "0", f"{HOSTILE} 1", ""])
        self.assertEqual(cells("neighbour"), ["neighbour", "removed", "1", "0", "b 1", ""])

    def test_the_server_has_a_page_to_try_it_on(self):
        command = [UFET, "serve", "--port", "0", "--quiet"]
        server = self.enterContext(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        self.addCleanup(server.terminate)
        self.page.goto(server.stderr.readline().split()[-1])
        self.page.click("#type")
        expect(self.page.locator("li").first).to_contain_text("person", timeout=30_000)
        self.shoot("serve")
        self.page.fill("#text", f"Ann Lee sang. She wrote {HOSTILE}.")
        self.page.click("#annotate")
        expect(self.page.locator("li").first).to_contain_text("Ann Lee · She", timeout=30_000)
        self.page.click("#type")
        expect(self.page.locator("#status")).to_contain_text("no mention is marked")
