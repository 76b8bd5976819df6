// Shows the page that the address names, and keeps it up to date.

const follower = new RunFollower(followRun);
const pages = new Map([
  ["query", new QueryPage(follower)],
  ["results", new ResultPage(follower)],
  ["why-not", new WhyNotPage(follower)],
  ["what-if", new WhatIfPage(follower)],
  ["impact", new ImpactPage(follower)],
]);
let shownPage = null;

function followRun(changes) {
  if (shownPage && !Task.wasCutOff) return shownPage.follow(changes);
  Task.wasCutOff = false;
  shownPage?.leave();
  followAddress();
}

function followAddress() {
  if (!follower.run) return;
  const { page: name, parameters } = readAddress();
  const focused = document.activeElement;
  if (pages.get(name) !== shownPage) shownPage?.leave();
  shownPage = pages.get(name);
  for (const each of pages.keys()) byId(`${each}-page`).hidden = each !== name;
  byId("nowhere").hidden = pages.has(name);
  let title = "";
  for (const tab of document.querySelectorAll("nav a")) {
    tab.setAttribute("aria-current", tab.hash === `#/${name}`);
    if (tab.hash === `#/${name}`) title = tab.textContent;
  }
  document.title = `Headwater: ${parameters.id ?? title}`;
  shownPage?.show(parameters);
  // What was chosen may have gone with its page, and the keyboard then starts from the new one.
  if (focused.checkVisibility() || !shownPage) return;
  if ([focused, document.body].includes(document.activeElement)) {
    byId(`${name}-page`).focus({ preventScroll: true });
  }
}

onhashchange = followAddress;
follower.follow();
