// One process of a service. A release whose name ends in "-broken" cannot start.
const [release] = process.argv.slice(2);

function die(error) {
  process.send({ error }, () => process.exit(1));
}

process.on("message", () => die("out of memory"));
if (release.endsWith("-broken")) die(`release ${release} cannot read its settings`);
else process.send({ isReady: true });
