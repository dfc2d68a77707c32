export function boardPath(slug: string): string {
  return `/w/${slug}`;
}

export function livePath(slug: string): string {
  return `/w/${slug}/live`;
}

export function settingsPath(slug: string, section?: string): string {
  return `/w/${slug}/settings${section ? `/${section}` : ""}`;
}
