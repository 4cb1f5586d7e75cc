// Opens a count to its reviews, and counts again for a segment. engine/reporting/drilldown.py
// describes the data. Review text only ever enters the page as text nodes.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [dialog] = all("dialog"), [filter] = all("nav select"), PAGE = 25;
const number = (value, options) => value.toLocaleString(document.documentElement.lang, options);
const percent = (share) => number(share, {
  style: "percent", maximumFractionDigits: (share > 0 && share < 0.0095) || share >= 0.995 ? 1 : 0,
});

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// A segment is "column:value", by their numbers; the empty one is all reviews.
const countIn = (set, segment) => data.sets[set].sizes[segment] ?? 0;

// The reviews whose text the page holds.
function members(set, segment) {
  const [column, value] = segment.split(":").map(Number), { reviews } = data.sets[set];
  return segment ? reviews.filter((review) => data.reviews[review][3][column] === value) : reviews;
}

function markedText(text, mentions, criteria) {
  const letters = [...text], tones = [];  // offsets count code points
  for (const [aspect, tag, reason, ...spans] of mentions) {
    const fits = (c) => c.aspects.includes(aspect) && (c.tag ?? tag) === tag && (c.reason ?? reason) === reason;
    if (criteria.length ? !criteria.some(fits) : tag === 2) continue;
    for (let n = 0; n < spans.length; n += 2) {
      for (let at = spans[n]; at < spans[n + 1]; at++) tones[at] = data.polarities[tag - 1];
    }
  }
  letters.forEach((letter, at) => {
    if (letter === " " && tones[at - 1] === tones[at + 1]) tones[at] = tones[at + 1];
  });
  const paragraph = element("p");
  for (let start = 0, end = 1; start < letters.length; start = end++) {
    while (end < letters.length && tones[end] === tones[start]) end++;
    const piece = letters.slice(start, end).join("");
    paragraph.append(tones[start] ? Object.assign(element("mark", piece), { className: tones[start] }) : piece);
  }
  return paragraph;
}

function showReviews(button) {
  const { set, segment = filter?.value ?? "" } = button.dataset, { title, criteria } = data.sets[set];
  const size = countIn(set, segment), kept = [...members(set, segment)];
  const [column, value] = segment.split(":"), [list, more] = [all(".list")[0], all(".more")[0]];
  all("h2", dialog)[0].textContent = title + (segment && ` · ${data.columns[column].values[value]}`);
  const count = `${number(size)} ${data.words[size === 1 ? "review" : "reviews"]}`;
  all(".help", dialog)[0].textContent =
    kept.length < size ? `${count}. ${data.words.kept} ${number(kept.length)}.` : count;
  more.onclick = () => {
    for (const review of kept.splice(0, PAGE)) {
      const [caption, text, mentions] = data.reviews[review];
      list.append(element("blockquote", element("cite", caption), markedText(text, mentions, criteria)));
    }
    more.hidden = !kept.length;
  };
  list.replaceChildren();
  more.onclick();
  dialog.showModal();
  dialog.scrollTop = 0;
}

function recount() {
  const segment = filter.value, size = (set) => countIn(set, segment);
  document.body.classList.toggle("filtered", Boolean(segment));
  for (const button of all("[data-set]:not([data-segment])")) {
    const { set, of } = button.dataset;
    button.dataset.first ??= button.textContent;
    const share = () => (size(of) ? percent(size(set) / size(of)) : "–");
    button.textContent = !segment ? button.dataset.first : of ? share() : number(size(set));
  }
  for (const list of all(".reasons")) {
    const rows = all("li", list).map((row) => [row, size(all("[data-set]", row)[0].dataset.set)]);
    const most = Math.max(1, ...rows.map(([, count]) => count));
    rows.sort(([a, one], [b, other]) => a.matches(".vague") - b.matches(".vague") || other - one);
    for (const [row, count] of rows) {
      all("i", row)[0].style.width = `${(100 * count) / most}%`;
      list.append(row);
    }
  }
}

filter?.addEventListener("change", recount);
all("nav").forEach((bar) => (bar.hidden = false));
addEventListener("beforeprint", () => all("#method details").forEach((each) => (each.open = true)));
if (dialog) {
  document.body.classList.add("live");
  all("button[data-set]").forEach((button) => (button.onclick = () => showReviews(button)));
  all(".close")[0].onclick = () => dialog.close();
  dialog.onclick = (event) => event.clientX < dialog.offsetLeft && event.target === dialog && dialog.close();
}
