// Solid's element type names the DOM's `Node`. Left undeclared, that makes every element and child callback `any`.
type Node = import("@opentui/core").BaseRenderable;
