import Database from "libsql";

type Parameter = string | number | Buffer | null;

/**
 * The only module that touches libsql, which is safe through `all([…])`, `run([…])` and `exec` alone: `get` can return
 * a stale row, a boolean parameter aborts the process, and a missing one takes its previous value.
 */
export class Sqlite {
  private readonly database: Database.Database;
  private readonly statements = new Map<string, { statement: Database.Statement<unknown[]>; arity: number }>();
  private inTransaction = false;
  /** SQLite may roll back by itself on an error, after which every later statement would commit alone. */
  private failure: unknown;

  constructor(file: string, setup: string) {
    this.database = new Database(file);
    try {
      this.exec(setup);
    } catch (error) {
      this.database.close();
      throw error;
    }
  }

  all<Row>(sql: string, parameters: Parameter[] = []): Row[] {
    return this.guarded(() => this.prepare(sql, parameters).all(parameters) as Row[]);
  }

  run(sql: string, parameters: Parameter[]): void {
    this.guarded(() => this.prepare(sql, parameters).run(parameters));
  }

  exec(sql: string): void {
    this.guarded(() => this.database.exec(sql));
  }

  begin(): void {
    this.exec("BEGIN IMMEDIATE");
    this.inTransaction = true;
  }

  /** Returns once the transaction is on disk. */
  commit(): void {
    this.exec("COMMIT");
    this.inTransaction = false;
  }

  rollback(): void {
    this.inTransaction = false;
    this.failure = undefined;
    if (this.database.inTransaction) this.exec("ROLLBACK");
  }

  /** libsql keeps the connection until its statements are garbage-collected, so its locks are given up by hand. */
  close(): void {
    try {
      this.rollback();
    } finally {
      this.failure = new Error("The database is closed.");
      this.statements.clear();
      this.database.close();
    }
  }

  private prepare(sql: string, parameters: Parameter[]): Database.Statement<unknown[]> {
    let prepared = this.statements.get(sql);
    if (!prepared) {
      prepared = { statement: this.database.prepare(sql), arity: sql.split("?").length - 1 };
      this.statements.set(sql, prepared);
    }
    if (parameters.length !== prepared.arity || !parameters.every(isParameter)) {
      throw new TypeError(`Wrong parameters for: ${sql}`);
    }
    return prepared.statement;
  }

  private guarded<T>(operation: () => T): T {
    if (this.failure) throw this.failure;
    try {
      return operation();
    } catch (error) {
      if (this.inTransaction) this.failure = error;
      throw error;
    }
  }
}

export function isBusy(error: unknown): boolean {
  return (error as { code?: string }).code === "SQLITE_BUSY";
}

function isParameter(value: unknown): boolean {
  return typeof value === "string" || typeof value === "number" || value === null || Buffer.isBuffer(value);
}
