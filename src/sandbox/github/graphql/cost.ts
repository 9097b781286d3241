import {
  type DocumentNode,
  type FieldNode,
  type FragmentDefinitionNode,
  Kind,
  type OperationDefinitionNode,
  type SelectionSetNode,
  valueFromASTUntyped,
} from "graphql";

export interface Measure {
  /** The top-level fields, in order. */
  fields: string[];
  nodeCount: number;
  points: number;
}

/** Prices an operation by the page sizes it asks for, whatever it would return. */
export function measure(
  document: DocumentNode,
  operation: OperationDefinitionNode,
  given: Record<string, unknown>,
): Measure {
  const defaults = (operation.variableDefinitions ?? [])
    .map(({ variable, defaultValue }) => [variable.name.value, defaultValue && valueFromASTUntyped(defaultValue)]);
  const variables = { ...Object.fromEntries(defaults), ...given };
  const fragments = document.definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION);
  let [nodeCount, fetches] = [0, 0];

  function argument(node: Pick<FieldNode, "arguments">, name: string): unknown {
    const value = node.arguments?.find((candidate) => candidate.name.value === name)?.value;
    return value && valueFromASTUntyped(value, variables);
  }

  function fieldsOf(set: SelectionSetNode | undefined): FieldNode[] {
    return (set?.selections ?? []).flatMap((node) => {
      if (node.directives?.some((directive) => argument(directive, "if") === (directive.name.value === "skip"))) {
        return [];
      }
      if (node.kind === Kind.FIELD) return [node];
      if (node.kind === Kind.INLINE_FRAGMENT) return fieldsOf(node.selectionSet);
      return fieldsOf(fragments.find(({ name }) => name.value === node.name.value)?.selectionSet);
    });
  }

  function walk(set: SelectionSetNode | undefined, parents: number): void {
    if (!hasArguments(set, fragments)) return;
    for (const field of fieldsOf(set)) {
      const [size, ids] = [argument(field, "first") ?? argument(field, "last"), argument(field, "ids")];
      if (typeof size === "number") {
        fetches += parents;
        nodeCount += parents * size;
      }
      walk(field.selectionSet, parents * (typeof size === "number" ? size : Array.isArray(ids) ? ids.length : 1));
    }
  }

  walk(operation.selectionSet, 1);
  const fields = fieldsOf(operation.selectionSet).map(({ name }) => name.value).filter((name) => name !== "__typename");
  return { fields, nodeCount, points: Math.max(1, Math.round(fetches / 100)) };
}

const withArguments = new WeakMap<SelectionSetNode, boolean>();

/** Most selections hold no argument at any depth, and so cost nothing whatever the variables are. */
function hasArguments(set: SelectionSetNode | undefined, fragments: readonly FragmentDefinitionNode[]): boolean {
  if (!set) return false;
  const answer = withArguments.get(set) ?? set.selections.some((node) => {
    if (node.kind === Kind.FIELD && node.arguments?.length) return true;
    const inner = node.kind === Kind.FRAGMENT_SPREAD
      ? fragments.find(({ name }) => name.value === node.name.value)
      : node;
    return hasArguments(inner?.selectionSet, fragments);
  });
  withArguments.set(set, answer);
  return answer;
}
