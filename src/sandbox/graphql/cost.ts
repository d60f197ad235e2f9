import {
  type DocumentNode,
  type FieldNode,
  type FragmentDefinitionNode,
  GraphQLIncludeDirective,
  type GraphQLNamedType,
  type GraphQLSchema,
  GraphQLSkipDirective,
  getDirectiveValues,
  getNamedType,
  isInterfaceType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  type SelectionSetNode,
  type VariableValues,
  valueFromASTUntyped,
} from "graphql";

interface Estimate {
  points: number;
  nodes: number;
  /** The names of the operation's top fields. */
  roots: string[];
  errors: { type: string; message: string }[];
}

interface Selected {
  field: FieldNode;
  parent: GraphQLNamedType | null | undefined;
}

const MAX_PAGE = 100;
const MAX_NODES = 500_000;

/** Prices an operation, and refuses its paging, before it runs and as if every page were full. */
export class Estimator {
  readonly #schema: GraphQLSchema;
  readonly #variables: VariableValues;
  readonly #fragments: Map<string, FragmentDefinitionNode>;
  readonly #errors: Estimate["errors"] = [];
  #fetches = 0;
  #nodes = 0;

  constructor(schema: GraphQLSchema, document: DocumentNode, variables: VariableValues) {
    this.#schema = schema;
    this.#variables = variables;
    const fragments = document.definitions.filter(
      (definition) => definition.kind === Kind.FRAGMENT_DEFINITION,
    );
    this.#fragments = new Map(fragments.map((fragment) => [fragment.name.value, fragment]));
  }

  estimate({ selectionSet, operation }: OperationDefinitionNode): Estimate {
    const roots = this.#select(selectionSet, this.#schema.getRootType(operation));
    for (const root of roots) this.#price(root, 1);
    if (this.#nodes > MAX_NODES) {
      const message = `This query requests up to ${this.#nodes} possible nodes which exceeds the maximum limit of ${MAX_NODES}.`;
      this.#errors.push({ type: "MAX_NODE_LIMIT_EXCEEDED", message });
    }
    const points = Math.max(1, Math.round(this.#fetches / 100));
    return {
      points,
      nodes: this.#nodes,
      roots: roots.map(({ field }) => field.name.value),
      errors: this.#errors,
    };
  }

  #select(selections: SelectionSetNode | undefined, parent: Selected["parent"]): Selected[] {
    return (selections?.selections ?? []).flatMap((selection): Selected[] => {
      if (getDirectiveValues(GraphQLSkipDirective, selection, this.#variables)?.if === true)
        return [];
      if (getDirectiveValues(GraphQLIncludeDirective, selection, this.#variables)?.if === false)
        return [];
      if (selection.kind === Kind.FIELD) return [{ field: selection, parent }];
      const fragment =
        selection.kind === Kind.FRAGMENT_SPREAD
          ? this.#fragments.get(selection.name.value)
          : selection;
      const condition = fragment?.typeCondition?.name.value;
      return this.#select(
        fragment?.selectionSet,
        condition ? this.#schema.getType(condition) : parent,
      );
    });
  }

  #price({ field, parent }: Selected, parents: number): void {
    if (!field.selectionSet || !(isObjectType(parent) || isInterfaceType(parent))) return;
    const type = getNamedType(parent.getFields()[field.name.value]?.type);
    const children = this.#select(field.selectionSet, type);
    const listed =
      type?.name.endsWith("Connection") &&
      children.some((child) => ["nodes", "edges"].includes(child.field.name.value));
    const count = listed ? parents * this.#pageSize(field) : parents;
    if (listed) {
      this.#fetches += parents;
      this.#nodes += count;
    }
    for (const child of children) this.#price(child, count);
  }

  #pageSize(field: FieldNode): number {
    const sizes = (field.arguments ?? [])
      .filter(({ name }) => name.value === "first" || name.value === "last")
      .map(({ value }) => valueFromASTUntyped(value, this.#variables.coerced))
      .filter((size) => typeof size === "number");
    const [size = 0] = sizes;
    const where = `the \`${field.name.value}\` connection`;
    if (sizes.length !== 1) {
      const message = `You must provide either a \`first\` or a \`last\` value to properly paginate ${where}.`;
      this.#errors.push({ type: "MISSING_PAGINATION_BOUNDARIES", message });
    } else if (size < 1 || size > MAX_PAGE) {
      const message = `Requesting ${size} records on ${where} is outside the limit of 1 to ${MAX_PAGE} records.`;
      this.#errors.push({ type: "EXCESSIVE_PAGINATION", message });
    }
    return size;
  }
}
