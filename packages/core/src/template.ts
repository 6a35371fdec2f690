// The copy that `context.render` uses, so that a host checks templates by the rules that will render them.
export * from "@stepgate/template";
