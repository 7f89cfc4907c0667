// How a subject is found. Each photo has its own finder: `{field, name, refine, largest}`.

import { server } from "./api.js";
import { current, fix, photos } from "./batch.js";
import { $, setText } from "./dom.js";
import { isFixed } from "./fixes.js";
import { counted, notify } from "./messages.js";
import { load, save } from "./store.js";

const NETWORKS = ["fast", "best"];

const fields = $("#own").elements;
const offered = new Map();

/** For the photos that are added next. */
export let usualFinder;

export async function offerFinders() {
  const models = server.models.map((model) => ({
    ...model,
    field: "model",
    description: "A model made by popout learn.",
  }));
  const methods = server.methods.map((method) => ({ ...method, field: "method" }));
  const groups = {
    "Your models": models,
    Recommended: NETWORKS.map((name) => methods.find((method) => method.name === name)),
    "Classical, for comparison": methods.filter((method) => !NETWORKS.includes(method.name)),
  };
  for (const [label, members] of Object.entries(groups)) {
    const group = Object.assign(document.createElement("optgroup"), { label });
    for (const member of members) {
      member.description = member.description.replaceAll("`", "");
      offered.set(member.name, member);
      group.append(new Option(`${member.name}: ${member.description}`, member.name));
    }
    if (members.length) fields.finder.append(group);
  }
  await restoreUsualFinder();
}

export async function restoreUsualFinder() {
  const saved = (await load("settings")).get("finder");
  usualFinder = offered.has(saved?.name) ? saved : finderNamed(server.default);
}

export function showFinder({ fixes: { finder } }) {
  fields.finder.value = finder.name;
  fields.refine.checked = finder.refine;
  fields.largest.checked = finder.largest;
  setText($("#finder-name"), finder.name);
  setText($("#description"), offered.get(finder.name)?.description ?? "");
}

function finderNamed(name) {
  const { field, refines } = offered.get(name);
  return { field, name, refine: refines, largest: false };
}

$("#own").onchange = ({ target }) => {
  const finder = {
    ...current.fixes.finder,
    ...(target === fields.finder ? finderNamed(target.value) : { refine: fields.refine.checked }),
    largest: fields.largest.checked,
  };
  fix((fixes) => ({ ...fixes, finder, approved: false }));
};

$("#spread").onclick = () => {
  const { finder } = current.fixes;
  const isOpen = (photo) => photo !== current && !photo.fixes.approved && !isFixed(photo.fixes);
  const others = photos.filter(isOpen);
  if (others.length) fix((fixes) => ({ ...fixes, finder }), others);
  save("settings", "finder", (usualFinder = finder));
  notify(
    `Now using ${finder.name} for ${counted(others.length, "other photo")}, and for new ones.`,
  );
};
