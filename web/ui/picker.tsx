import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { classes } from "./classes";
import { Menu } from "./menu";

export interface Option<Value> {
  value: Value;
  label: string;
  icon?: ReactNode;
  hint?: string;
}

const LOOKS = {
  pill: "h-7 max-w-full rounded-md border px-2",
  quiet: "h-7 w-full rounded-md px-2",
  field: "input",
};

/** What every picker of one kind of value takes. */
export interface PickerProps<Value> {
  value: Value;
  /** Without it, the value is only shown. */
  onChange: ((value: Value) => void) | undefined;
  look?: keyof typeof LOOKS;
}

export function Picker<Value>(props: PickerProps<Value> & { label: string; options: Option<Value>[] }): ReactNode {
  const { label, options, value, onChange, look = "pill" } = props;
  const chosen = options.find((option) => option.value === value) ?? { value, label: String(value) };
  const className = classes("flex min-w-0 items-center gap-2 text-left", LOOKS[look]);
  const shown = (
    <>
      {chosen.icon}
      <span className={classes("flex-1 truncate", value === null && "text-muted")}>{chosen.label}</span>
    </>
  );
  if (!onChange) return <span className={className}>{shown}</span>;
  const items = options.map((option) => ({
    ...option,
    checked: option.value === value,
    onSelect: () => option.value !== value && onChange(option.value),
  }));
  return (
    <Menu
      label={`${label}: ${chosen.label}`}
      groups={() => [items]}
      className={classes(className, "hover:bg-wash aria-expanded:bg-wash")}
    >
      {shown}
      {look !== "quiet" && <ChevronDown className="-ml-0.5 size-3 text-muted" />}
    </Menu>
  );
}
