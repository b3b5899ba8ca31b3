import { getRouteApi } from '@tanstack/react-router';
import type { ModelsSearch } from './routes.js';

const route = getRouteApi('/models');

/** What the URL says, and a way to change part of it. */
export function useView() {
  const search: ModelsSearch = route.useSearch();
  const navigate = route.useNavigate();
  const change = (changed: ModelsSearch, replace = false) =>
    void navigate({ search: (was) => ({ ...was, ...changed }), replace, resetScroll: false });
  return { ...search, change };
}
