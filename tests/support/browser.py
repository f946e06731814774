"""Headless Chromium, with every request and message of a page on record."""

import contextlib
import json
import shutil
import time
from pathlib import Path
from xml.etree import ElementTree

from program import TIMEOUT
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By


class Browser:
    def __init__(self, driver):
        self.driver = driver
        self.site = "data:"

    def open(self, path, width=1400, scheme="light"):
        """`path` is a file, or a server's address."""
        self.driver.get("about:blank")
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        if isinstance(path, str):
            self.site = path
            return self.driver.get(path)
        downloads = {"behavior": "allow", "downloadPath": str(path.resolve().parent)}
        self.driver.execute_cdp_cmd("Page.setDownloadBehavior", downloads)
        self.driver.get(path.resolve().as_uri())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.driver.execute_script(script, selector)

    def click(self, label):
        script = """return [...document.querySelectorAll('button')].find(
            e => e.textContent === arguments[0] && e.offsetParent)"""
        self.driver.execute_script(script, label).click()

    def point(self, element, across=0, down=0):
        """The offsets are from the element's middle."""
        actions = ActionChains(self.driver, duration=0)
        actions.move_to_element_with_offset(element, across, down).perform()

    def press(self, *keys):
        ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def wait_for(self, selector, texts):
        deadline = time.monotonic() + TIMEOUT
        while self.texts(selector) != texts:
            assert time.monotonic() < deadline, self.texts(selector)
            time.sleep(0.02)

    def save_svg(self, name):
        """Presses the first such button, and parses the file that must then arrive."""
        self.click("Save SVG")
        deadline = time.monotonic() + TIMEOUT
        while not (Path(name).exists() and Path(name).stat().st_size):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return ElementTree.parse(name).getroot()

    def complaints(self):
        """Console messages, and requests that leave the page and its server, since last asked."""
        events = [json.loads(x["message"])["message"] for x in self.driver.get_log("performance")]
        requests = [
            event["params"]["request"]["url"]
            for event in events
            if event["method"] == "Network.requestWillBeSent"
        ]
        own = ("data:", self.site)
        foreign = [url for url in requests if not url.startswith(own) and not url.endswith(".html")]
        return self.driver.get_log("browser") + foreign


@contextlib.contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"]:
        options.add_argument(flag)
    # Neither the page nor the browser itself may reach any host.
    options.add_argument(
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
    )
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield Browser(driver)
