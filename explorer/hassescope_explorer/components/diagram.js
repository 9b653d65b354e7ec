// Mounts the core's viewer, whose script comes before this one.

const viewers = new WeakMap();

export default function ({ parentElement, data, setTriggerValue }) {
  if (!viewers.has(parentElement)) viewers.set(parentElement, new Viewer(parentElement));
  const viewer = viewers.get(parentElement);
  viewer.update(data, (event, value) => setTriggerValue(event, { name: data.name, value }));
  return () => viewer.resizing.disconnect();
}
