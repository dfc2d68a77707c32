import fc from "fast-check";

/** Few distinct values, so that ranges, ties and overlaps are common. */
const value = fc.constantFrom(null, 1n, 2n, -1, 0, 1, true, "", "a", "ab", "😀", [1], { k: 1 });
/** convex-test splits only on spaces and takes every term as a prefix, so no word here begins another. */
const word = fc.constantFrom("red", "Green", "grey", "élan");
const text = fc.array(word, { maxLength: 4 }).map((words) => words.join(" "));
const search = fc
  .tuple(fc.array(word, { maxLength: 1 }), word, fc.integer({ min: 1, max: 5 }))
  .map(([whole, last, typed]) => [...whole, last.slice(0, typed)].join(" "));
const fields = fc.record({ a: value, b: value, text }, { requiredKeys: [], noNullPrototype: true });
const plain = (model, requiredKeys) => fc.record(model, { requiredKeys, noNullPrototype: true });

const bound = (field, ...ops) =>
  fc.array(fc.tuple(fc.constantFrom(...ops), fc.constant(field), value), { maxLength: 1 });
const bounds = (field) => fc.tuple(bound(field, "gt", "gte"), bound(field, "lt", "lte")).map((ends) => ends.flat());
const equal = (field) =>
  fc.option(value, { nil: undefined }).map((v) => (v === undefined ? ["eq", field] : ["eq", field, v]));

const source = fc.oneof(
  fc.constant({}),
  plain({ index: fc.constantFrom("by_a", "by_a_b"), range: fc.oneof(bounds("a"), fc.tuple(equal("a"))) }),
  plain({ index: fc.constant("by_a_b"), range: fc.tuple(equal("a"), bounds("b")).map(([eq, rest]) => [eq, ...rest]) }),
);
/** In filters convex-test orders values with JavaScript's `<`, which agrees with Convex only within one type. */
const filter = fc.oneof(
  fc.tuple(fc.constantFrom("eq", "neq"), fc.constant("b"), value),
  fc.tuple(fc.constantFrom("lt", "lte", "gt", "gte"), fc.constant("n"), fc.nat(5)),
);

/** The arguments of the fixture's `db:list`. */
export const querySpec = fc
  .tuple(source, plain({ order: fc.constantFrom("asc", "desc"), filter }, ["order"]))
  .map(([from, how]) => ({ ...from, ...how }));

/** The same, for a text search. */
export const searchSpec = plain({ search, range: fc.array(equal("a"), { maxLength: 1 }), filter }, ["search"]);

const op = plain({
  op: fc.constantFrom("insert", "insert", "insert", "patch", "patch", "unset", "replace", "delete", "read", "schedule"),
  n: fc.nat(5),
  fields,
  spec: fc.oneof(querySpec, querySpec, searchSpec),
});

/** The arguments of the fixture's `db:step`: one transaction, which now and then fails at its end. */
export const step = plain({
  ops: fc.array(op, { minLength: 1, maxLength: 6 }),
  thenThrow: fc.nat(5).map((n) => n === 5),
});
