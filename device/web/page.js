// Find, make and fill the monitor's elements.

export const element = (id) => document.getElementById(id);

export function text(id, words) {
  element(id).textContent = words;
}

export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function onSubmit(id, act) {
  element(id).onsubmit = (event) => {
    event.preventDefault();
    act();
  };
}

// Make a list's children stand for `keys`. Those that stay are left alone, so that a tap or an open menu is not lost.
export function keepChildren(list, keys, makeChild) {
  const wanted = keys.map(String);
  const children = () => [...list.querySelectorAll(":scope > [data-key]")];
  for (const child of children()) {
    if (!wanted.includes(child.dataset.key)) child.remove();
  }
  const staying = children();
  wanted.forEach((key, index) => {
    if (staying[0]?.dataset.key === key) {
      staying.shift();
      return;
    }
    const child = list.insertBefore(makeChild(index), staying[0] ?? null);
    child.dataset.key = key;
  });
  return children();
}
