// Numbers, dates and names as the page writes them.
const DAY = 86400000;

const number = (value) => (value ?? 0).toLocaleString("en-US");
const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
const shortCommit = (commit = "") => (/^[0-9a-f]{9,}$/.test(commit) ? commit.slice(0, 8) : commit);
const day = (time) => (time ?? "").slice(0, 10);

// Never 0% or 100% for a share that is neither.
function percent(share) {
	if (share > 0 && share < 0.001) return "<0.1%";
	if (share < 1 && share > 0.999) return ">99.9%";
	const fine = (share > 0 && share < 0.0995) || (share < 1 && share > 0.99);
	return `${(100 * share).toFixed(fine ? 1 : 0)}%`;
}

// A place's date, or its run where the history has no times.
const when = (place) => day(place.time) || `run ${place.run}`;
