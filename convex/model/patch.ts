/**
 * Parses one field of an edit: absent leaves the field alone, and null or a blank string clears it.
 * Spread the result into a `db.patch`.
 */
export function optionalField<Name extends string, Input, Output>(
  name: Name,
  input: Input | null | undefined,
  parse: (input: Input) => Output,
): { [Key in Name]?: Output } {
  if (input === undefined) return {};
  const cleared = input === null || (typeof input === "string" && !input.trim());
  return { [name]: cleared ? undefined : parse(input) } as { [Key in Name]?: Output };
}

/** The same, for a field that cannot be cleared. */
export function field<Name extends string, Input, Output>(
  name: Name,
  input: Input | undefined,
  parse: (input: Input) => Output,
): { [Key in Name]?: Output } {
  return input === undefined ? {} : ({ [name]: parse(input) } as { [Key in Name]?: Output });
}
