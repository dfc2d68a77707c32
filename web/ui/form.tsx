import { Switch as Base } from "@base-ui/react/switch";
import { type ComponentProps, type ReactNode, useId } from "react";
import { classes } from "./classes";

export function Form({
  onSubmit,
  ...props
}: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit(): void }): ReactNode {
  return (
    <form
      {...props}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    />
  );
}

interface TextFieldProps extends Pick<ComponentProps<"input">, "type" | "placeholder" | "required" | "disabled"> {
  label: string;
  hint?: ReactNode;
  /** For text that a program reads. */
  code?: boolean;
  rows?: number;
  value: string;
  onChange(value: string): void;
}

export function TextField({ label, hint, code, rows, onChange, ...props }: TextFieldProps): ReactNode {
  const id = useId();
  const Control = rows ? "textarea" : "input";
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <Control
        {...props}
        id={id}
        rows={rows}
        aria-describedby={hint ? `${id}-hint` : undefined}
        autoComplete="off"
        autoCapitalize={code ? "none" : undefined}
        spellCheck={false}
        className={classes("input", code && "font-mono text-xs")}
        onChange={(event) => onChange(event.target.value)}
      />
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

/** For a picker, which names itself to screen readers. */
export function Labelled({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <span className="font-medium">{label}</span>
      {children}
    </div>
  );
}

interface SwitchProps {
  label: string;
  hint: string;
  checked: boolean;
  disabled?: boolean;
  onChange(checked: boolean): void;
}

export function Switch({ label, hint, onChange, ...props }: SwitchProps): ReactNode {
  const id = useId();
  return (
    <div className="flex items-center justify-between gap-4">
      <div>
        <div id={id} className="font-medium">
          {label}
        </div>
        <p className="text-xs text-muted">{hint}</p>
      </div>
      <Base.Root
        {...props}
        aria-labelledby={id}
        onCheckedChange={(checked) => onChange(checked)}
        className="flex h-5 w-8.5 shrink-0 cursor-pointer rounded-full bg-muted/60 p-0.5 data-checked:bg-accent data-disabled:cursor-default data-disabled:opacity-50"
      >
        <Base.Thumb className="size-4 rounded-full bg-surface transition-transform data-checked:translate-x-3.5" />
      </Base.Root>
    </div>
  );
}
