import type { Renderable } from "@opentui/core";
import { createSignal } from "solid-js";

/** A box's size, and the `onSizeChange` handler that keeps it current. */
export function createSize(): [{ width(): number; height(): number }, (this: Renderable) => void] {
  const [size, setSize] = createSignal({ width: 0, height: 0 });
  function measure(this: Renderable): void {
    // Called during layout, which must finish first.
    queueMicrotask(() => setSize({ width: this.width, height: this.height }));
  }
  return [{ width: () => size().width, height: () => size().height }, measure];
}
