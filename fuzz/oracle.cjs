// Answers each line of `[name, text]` on stdin with what that npm parser makes of the text.
const jsonc = require("jsonc-parser");
const dotenv = require("dotenv");

function spans(node, route, found) {
  found.push([route, node.offset, node.offset + node.length]);
  (node.children ?? []).forEach((child, index) => {
    if (node.type === "array") spans(child, [...route, index], found);
    else spans(child.children[1], [...route, child.children[0].value], found);
  });
  return found;
}

const parsers = {
  jsonc(text) {
    const errors = [];
    const tree = jsonc.parseTree(text, errors, { allowTrailingComma: true });
    return errors.length ? null : { data: jsonc.getNodeValue(tree), spans: spans(tree, [], []) };
  },
  dotenv: (text) => dotenv.parse(text),
};

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [name, text] = JSON.parse(line);
    console.log(JSON.stringify(parsers[name](text)));
  });
