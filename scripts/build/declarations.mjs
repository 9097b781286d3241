// Writes the library's types as one file that imports nothing. The compiler's own output would be a file for each
// module, private ones too, and would need the schema library from which the types are derived.
import { join } from "node:path";
import { API, SignatureKind, SymbolFlags, TypeFlags } from "typescript/sync";

/** The declarations of everything that src/mod.ts exports. `root` is the checkout. */
export function declarations(root) {
  const api = new API({ cwd: root });
  try {
    const config = join(root, "tsconfig.build.json");
    const { checker, program } = api.createSnapshot({ openProjects: [config] }).getConfiguredProject(config);
    return declare(checker.getSymbolOfSourceFile(join(root, "src/mod.ts")), checker, program);
  } finally {
    api.close();
  }
}

function declare(module, checker, program) {
  const exported = checker.getExportsOfModule(module).map((symbol) => ({
    name: symbol.name,
    symbol: symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
  }));
  const names = new Map(
    exported.filter(({ symbol }) => symbol.flags & SymbolFlags.Type)
      .map(({ name, symbol }) => [checker.getDeclaredTypeOfSymbol(symbol).id, name]),
  );

  const isBuiltIn = (symbol) =>
    symbol.declarations.length > 0 &&
    symbol.declarations.some(({ path }) => program.isSourceFileDefaultLibrary(program.getSourceFile(path)));
  const isUndefined = (type) => type.flags & TypeFlags.Undefined;
  const reference = (type) => nameOf(type) ?? spelt(type);
  const operand = (type) => isCompound(type) && !nameOf(type) ? `(${spelt(type)})` : reference(type);
  const isCompound = (type) => type.isUnionType() || type.isIntersectionType() || type.getCallSignatures().length > 0;

  /** A type that the source names keeps that name, where it is free, but is not exported. */
  const unexported = [];
  function nameOf(type) {
    if (names.has(type.id)) return names.get(type.id);
    const symbol = type.getAliasSymbol() ?? (type.isClassOrInterface() ? type.getSymbol() : undefined);
    if (!symbol || isBuiltIn(symbol) || checker.getDeclaredTypeOfSymbol(symbol).id !== type.id) return undefined;
    const isGlobal = checker.resolveName(symbol.name, SymbolFlags.Type) !== undefined;
    if (isGlobal || [...names.values()].includes(symbol.name)) return undefined;
    names.set(type.id, symbol.name);
    const text = spelt(type);
    unexported.push(`${comment(symbol)}type ${symbol.name} = ${text};\n`);
    return symbol.name;
  }

  function spelt(type) {
    if (type.isUnionType()) return union(type.getTypes());
    if (type.isIntersectionType()) return type.getTypes().map(operand).join(" & ");
    if (!type.isObjectType()) return checker.typeToString(type);
    if (type.isTupleType()) return tuple(type);
    const symbol = type.getSymbol();
    if (symbol?.flags & SymbolFlags.Interface && isBuiltIn(symbol)) {
      const inputs = type.isTypeReference() ? checker.getTypeArguments(type) : [];
      if (symbol.name === "Array") return `${operand(inputs[0])}[]`;
      const count = type.isTypeReference() ? type.getTarget().getTypeParameters().length : 0;
      return count > 0 ? `${symbol.name}<${inputs.slice(0, count).map(reference).join(", ")}>` : symbol.name;
    }
    const [call, overload] = type.getCallSignatures();
    if (call && !overload) return `${parameters(call)} => ${reference(call.getReturnType())}`;
    return block([...type.getCallSignatures().map(signature), ...indexes(type), ...type.getProperties().map(member)]);
  }

  function union(types) {
    return types.map(operand).join(" | ").replace(/\bfalse \| true\b/, "boolean");
  }

  function tuple(type) {
    const { elementFlags, fixedLength, readonly } = type.getTarget();
    const items = checker.getTypeArguments(type).slice(0, elementFlags.length)
      .map((item, index) => index < fixedLength ? reference(item) : `...${operand(item)}[]`);
    return `${readonly ? "readonly " : ""}[${items.join(", ")}]`;
  }

  /** The type of what may be left out, without the `undefined` that the question mark stands for. */
  function present(type) {
    if (!type.isUnionType()) return reference(type);
    const rest = type.getTypes().filter((one) => !isUndefined(one));
    return rest.length === 1 ? reference(rest[0]) : union(rest);
  }

  function parameters(call) {
    const list = call.getParameters().map((symbol) => {
      const [type, node] = [checker.getTypeOfSymbol(symbol), symbol.valueDeclaration.resolve()];
      if (checker.isOptionalParameter(node)) return `${symbol.name}?: ${present(type)}`;
      return `${node.dotDotDotToken ? "..." : ""}${symbol.name}: ${reference(type)}`;
    });
    return `(${list.join(", ")})`;
  }

  function signature(call) {
    return `${parameters(call)}: ${reference(call.getReturnType())};`;
  }

  function indexes(type) {
    return type.getIndexInfos().map(({ isReadonly, keyType, valueType }) =>
      `${isReadonly ? "readonly " : ""}[key: ${reference(keyType)}]: ${reference(valueType)};`
    );
  }

  function member(symbol) {
    const [type, isOptional] = [checker.getTypeOfSymbol(symbol), symbol.flags & SymbolFlags.Optional];
    const name = (/^[a-z_]\w*$/i.test(symbol.name) ? symbol.name : JSON.stringify(symbol.name)) +
      (isOptional ? "?" : "");
    const lines = symbol.flags & SymbolFlags.Method
      ? type.getNonNullableType().getCallSignatures().map((call) => name + signature(call))
      : [`${checker.isReadonlySymbol(symbol) ? "readonly " : ""}${name}: ${(isOptional ? present : reference)(type)};`];
    return comment(symbol) + lines.join("\n");
  }

  function comment(symbol) {
    const text = checker.getDocumentationCommentOfSymbol(symbol);
    return text && `/** ${text.replaceAll("\n", "\n * ")} */\n`;
  }

  function statement(name, symbol) {
    if (symbol.flags & SymbolFlags.Function) {
      const calls = checker.getTypeOfSymbol(symbol).getCallSignatures();
      return calls.map((call) => `export declare function ${name}${signature(call)}`).join("\n");
    }
    if (!(symbol.flags & SymbolFlags.Type)) {
      return `export declare const ${name}: ${reference(checker.getTypeOfSymbol(symbol))};`;
    }
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    if (symbol.flags & SymbolFlags.Interface) return `export interface ${name} ${spelt(type)}`;
    if (!(symbol.flags & SymbolFlags.Class)) return `export type ${name} = ${spelt(type)};`;
    const [base] = type.getBaseTypes();
    const constructors = checker.getSignaturesOfType(checker.getTypeOfSymbol(symbol), SignatureKind.Construct);
    const own = type.getProperties().filter((one) => one.getParent()?.id === symbol.id && !one.name.startsWith("#"));
    const body = block([...constructors.map((call) => `constructor${parameters(call)};`), ...own.map(member)]);
    return `export declare class ${name}${base ? ` extends ${reference(base)}` : ""} ${body}`;
  }

  const statements = exported.map(({ name, symbol }) => `${comment(symbol)}${statement(name, symbol)}\n`);
  // Without the last line, a file of declarations exports all that it holds.
  return [...statements, ...unexported, "export {};\n"].join("\n");
}

function block(members) {
  return members.length === 0 ? "{}" : `{\n${members.join("\n").replace(/^/gm, "  ")}\n}`;
}
