import { startWorld, type World, type WorldOptions } from "../support/world";

/** The Slipways of a test run: one that most files share, and that of the latest file to want its own. */
export class Worlds {
  private shared?: World;
  private own?: { file: string; world: World };

  /** With no `options`, the file gets the shared one. */
  async forFile(file: string, options?: WorldOptions) {
    if (this.own?.file !== file) await this.closeOwn();
    if (!options) {
      this.shared ??= await startWorld({ host: "trusted" });
      return this.shared;
    }
    this.own ??= { file, world: await startWorld(options) };
    return this.own.world;
  }

  async close() {
    await this.closeOwn();
    await this.shared?.close();
  }

  private async closeOwn() {
    const world = this.own?.world;
    this.own = undefined;
    await world?.close();
  }
}
