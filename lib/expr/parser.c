/* Recursive descent. Each parse function gives a node's index, or -errno. */
#include <math.h>
#include <stdio.h>

#include "base/bounds.h"
#include "base/text.h"
#include "expr/builder.h"
#include "expr/lexer.h"
#include "expr/operators.h"
#include "machine/cpu_id.h"

/* What all the formulas behind one metric share. */
struct formula_compilation {
	struct builder builder;
	const struct formula_env *env;
	struct names references;
	unsigned depth;
	const char *left_out;
	bool tests_cpu_id, has_parameter, has_optional_terms, place_named;
};

struct parser {
	struct formula_compilation *all;
	struct builder *builder;
	const struct parser *referrer;
	const char *name, *text;
	struct token token;
};

static int parse_choice(struct parser *parser);
static int parse_binary(struct parser *parser, int lowest_precedence);
static int parse_whole(struct formula_compilation *all, const struct parser *referrer,
		       const char *name, const char *text);

static void advance(struct parser *parser)
{
	parser->token = token_scan(parser->token.start + parser->token.length);
}

static bool accept(struct parser *parser, const char *spelling)
{
	if (!token_is(&parser->token, spelling))
		return false;
	advance(parser);
	return true;
}

static int point_at_token(const struct parser *parser, int error)
{
	diag_point(parser->builder->diag, parser->text,
		   (size_t)(parser->token.start - parser->text));
	return error;
}

static int expected(const struct parser *parser, const char *what)
{
	const struct token *token = &parser->token;

	if (token->kind == TOKEN_END)
		diag_set(parser->builder->diag, "complete the formula",
			 "the formula ends where %s should follow", what);
	else
		diag_set(parser->builder->diag,
			 "in an event's name, write @ for / and put \\ before - , and =",
			 "the formula has '%.*s' where %s should be",
			 token->length < 64 ? (int)token->length : 64, token->start, what);
	return point_at_token(parser, -EINVAL);
}

static int nested(struct parser *parser, int (*parse)(struct parser *parser))
{
	int node;

	if (parser->all->depth >= NESTING_LIMIT)
		return point_at_token(
			parser, diag_fail(parser->builder->diag, -E2BIG, "simplify the formula",
					  "the formula nests more than %d deep", NESTING_LIMIT));
	parser->all->depth++;
	node = parse(parser);
	parser->all->depth--;
	return node;
}

/* The text of the current token, which stays current. */
static int token_text(struct parser *parser, const char **text)
{
	if (parser->token.length > 2 * NAME_LIMIT)
		*text = NULL;
	else
		*text = token_name(parser->builder->arena, &parser->token);
	if (!*text || strlen(*text) > NAME_LIMIT)
		return point_at_token(parser,
				      diag_fail(parser->builder->diag, -E2BIG, "shorten it",
						"a name is longer than %d bytes", NAME_LIMIT));
	parser->all->has_parameter |=
		memchr(parser->token.start, '?', parser->token.length) != NULL;
	return 0;
}

static int parse_number(struct parser *parser)
{
	const char *text;
	double value;
	int error = token_text(parser, &text);

	if (error)
		return error;
	if (!text_to_double(text, &value))
		return expected(parser, "a number below 1.8e308");
	advance(parser);
	return build_number(parser->builder, value);
}

static int parse_literal(struct parser *parser)
{
	const struct formula_env *env = parser->all->env;
	const char *text;
	double value = 0;
	int error = token_text(parser, &text);

	if (error)
		return error;
	error = env->literal ? env->literal(env->context, text + 1, &value) : -ENOENT;
	if (error && error != -ENODATA)
		return point_at_token(parser, diag_fail(parser->builder->diag, -EINVAL,
							"--literal NAME=VALUE defines one",
							"there is no literal '%s'", text));
	advance(parser);
	return error ? build_unknown(parser->builder, text + 1)
		     : build_number(parser->builder, value);
}

static void put_chain(struct buffer *chain, const struct parser *parser, const char *first)
{
	if (!name_equal(parser->name, first))
		put_chain(chain, parser->referrer, first);
	buffer_printf(chain, "%s -> ", parser->name);
}

static int refuse_cycle(struct parser *parser, const char *name)
{
	CLEANUP(buffer_release) struct buffer chain = { 0 };

	put_chain(&chain, parser, name);
	parser->all->place_named = true;
	return diag_fail(parser->builder->diag, -ELOOP, "remove one of these references",
			 "metrics form a cycle: %s%s", buffer_text(&chain), name);
}

/* Without its backslash, branch-instructions would be the difference of two events. */
static int refuse_bare_hyphen(struct parser *parser)
{
	const struct formula_env *env = parser->all->env;
	const char *start = parser->token.start, *end = start + parser->token.length;
	char name[NAME_LIMIT];

	while (env->is_one_name && *end == '-' && end - start < NAME_LIMIT) {
		struct token part = token_scan(end + 1);

		if (part.kind != TOKEN_WORD || part.start != end + 1)
			break;
		end = part.start + part.length;
		snprintf(name, sizeof(name), "%.*s", (int)(end - start), start);
		name[strcspn(name, ":")] = '\0';
		if (strchr(name, '-') && env->is_one_name(name))
			return point_at_token(
				parser,
				diag_fail(
					parser->builder->diag, -EINVAL,
					"write each - of an event's name as \\-, or \\\\- in JSON; "
					"to subtract, put spaces around it",
					"%s would be read as a subtraction", name));
	}
	return 0;
}

static int parse_name(struct parser *parser)
{
	struct formula_compilation *all = parser->all;
	const char *name, *text;
	int node = token_text(parser, &name);

	if (!node)
		node = refuse_bare_hyphen(parser);
	if (node)
		return node;
	advance(parser);
	node = names_find(&all->references, name);
	if (node != NONE)
		return node;
	text = all->env->metric ? all->env->metric(all->env->context, name) : NULL;
	if (!text)
		return build_input(parser->builder, FORMULA_INPUT, name);

	for (const struct parser *open = parser; open; open = open->referrer)
		if (name_equal(open->name, name))
			return refuse_cycle(parser, name);
	node = parse_whole(all, parser, name, text);
	if (node >= 0)
		node = build_reference(parser->builder, name, node);
	if (node >= 0)
		names_put(parser->builder->arena, &all->references, name, node);
	return node;
}

/* The functions that take a name rather than a value. */
static int parse_query(struct parser *parser)
{
	const struct formula_env *env = parser->all->env;
	struct token function = parser->token;
	const char *name;
	int error;

	advance(parser);
	if (!accept(parser, "("))
		return expected(parser, "'('");
	if (!token_is_name(&parser->token))
		return expected(parser, "a name");
	error = token_text(parser, &name);
	if (error)
		return error;
	advance(parser);
	if (!accept(parser, ")"))
		return expected(parser, "')'");

	if (token_is(&function, "source_count"))
		return build_input(parser->builder, FORMULA_SOURCE_COUNT, name);
	if (token_is(&function, "aggr_nr"))
		return build_input(parser->builder, FORMULA_AGGR_NR, name);
	if (token_is(&function, "has_event"))
		return build_number(parser->builder,
				    env->has_event && env->has_event(env->context, name));
	parser->all->tests_cpu_id = true;
	return env->cpu_id ? build_number(parser->builder, cpu_id_matches(name, env->cpu_id))
			   : build_unknown(parser->builder, NULL);
}

static int parse_argument(struct parser *parser)
{
	return parse_binary(parser, PRECEDENCE_LOOSEST);
}

static int parse_two_arguments(struct parser *parser, int *left, int *right)
{
	if (!accept(parser, "("))
		return expected(parser, "'('");
	*left = nested(parser, parse_argument);
	if (*left < 0)
		return *left;
	if (!accept(parser, ","))
		return expected(parser, "','");
	*right = nested(parser, parse_argument);
	if (*right < 0)
		return *right;
	return accept(parser, ")") ? 0 : expected(parser, "')'");
}

static int parse_function(struct parser *parser, enum formula_op op)
{
	int left = 0, right = 0, error = parse_two_arguments(parser, &left, &right);

	return error ? error : build_binary(parser->builder, op, left, right);
}

/* The first of a node's inputs that will have no count, or NULL. */
static const char *find_uncounted(const struct parser *parser, int node)
{
	const struct formula_env *env = parser->all->env;
	const string_list inputs = builder_inputs_of(parser->builder, node);

	vector_for_each(name, &inputs)
		if (env->has_count && !env->has_count(env->context, *name))
			return *name;
	return NULL;
}

/* Where neither form can be had, the full one stays, so that a report names what that lacks. */
static int parse_preference(struct parser *parser)
{
	struct formula_compilation *all = parser->all;
	int full = 0, brief = 0, error = parse_two_arguments(parser, &full, &brief);
	const char *uncounted;
	bool is_optional;

	if (error)
		return error;
	is_optional = builder_is_zero(parser->builder, brief);
	uncounted = find_uncounted(parser, full);
	if (!uncounted && is_optional && all->env->without_optional_terms) {
		const string_list inputs = builder_inputs_of(parser->builder, full);

		uncounted = inputs.count ? inputs.items[0] : NULL;
	}
	if (!uncounted || find_uncounted(parser, brief)) {
		all->has_optional_terms |= is_optional;
		return full;
	}
	all->left_out = uncounted;
	parser->builder->left_out_term = is_optional ? brief : NONE;
	return brief;
}

static int parse_operand(struct parser *parser)
{
	const struct token *token = &parser->token;
	int node;

	if (token->kind == TOKEN_NUMBER)
		return parse_number(parser);
	if (token->kind == TOKEN_LITERAL)
		return parse_literal(parser);
	if (token_is_name(token))
		return parse_name(parser);
	if (accept(parser, "(")) {
		node = nested(parser, parse_choice);
		return node < 0 || accept(parser, ")") ? node : expected(parser, "')'");
	}
	if (accept(parser, "-")) {
		node = nested(parser, parse_operand);
		return node < 0 ? node : build_negation(parser->builder, node);
	}
	if (accept(parser, "prefer"))
		return parse_preference(parser);
	if (accept(parser, "NaN"))
		return build_number(parser->builder, NAN);
	for (enum formula_op op = FORMULA_MIN; op <= FORMULA_D_RATIO; op++)
		if (accept(parser, operator_syntax[op].spelling))
			return parse_function(parser, op);
	if (token->kind == TOKEN_WORD && !token_is(token, "if") && !token_is(token, "else"))
		return parse_query(parser);
	return expected(parser, "a number, a name or '('");
}

static int parse_binary(struct parser *parser, int lowest_precedence)
{
	int left = parse_operand(parser);

	while (left >= 0) {
		enum formula_op op = FORMULA_ADD;
		int right;

		while (op <= FORMULA_OR && !token_is(&parser->token, operator_syntax[op].spelling))
			op++;
		if (op > FORMULA_OR || operator_syntax[op].precedence < lowest_precedence)
			break;
		advance(parser);
		right = parse_binary(parser, operator_syntax[op].precedence + 1);
		left = right < 0 ? right : build_binary(parser->builder, op, left, right);
	}
	return left;
}

static int parse_choice(struct parser *parser)
{
	int if_true = parse_argument(parser), condition, if_false;

	if (if_true < 0 || !accept(parser, "if"))
		return if_true;
	condition = parse_argument(parser);
	if (condition < 0)
		return condition;
	if (!accept(parser, "else"))
		return expected(parser, "'else'");
	if_false = nested(parser, parse_choice);
	return if_false < 0 ? if_false
			    : build_choice(parser->builder, if_true, condition, if_false);
}

static int parse_whole(struct formula_compilation *all, const struct parser *referrer,
		       const char *name, const char *text)
{
	struct parser parser = { all, &all->builder, referrer, name, text, token_scan(text) };
	int node = referrer ? nested(&parser, parse_choice) : parse_choice(&parser);

	if (node >= 0 && parser.token.kind != TOKEN_END)
		node = expected(&parser, "an operator");
	if (node < 0 && referrer && !all->place_named) {
		diag_prefix(all->builder.diag, "through metric %s", name);
		all->place_named = true;
	}
	return node;
}

int formula_compile(struct arena *arena, const char *text, const struct formula_env *env,
		    struct formula **out, struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *work = arena_new();
	struct formula_compilation all = {
		.builder = { work, diag, .input_index.exact_case = true, .left_out_term = NONE },
		.env = env,
	};
	int root, error;

	root = parse_whole(&all, NULL, env->name, text);
	error = root < 0 ? root : builder_finish(&all.builder, root, arena, out);
	if (error)
		return error;
	(*out)->tests_cpu_id = all.tests_cpu_id;
	(*out)->has_parameter = all.has_parameter;
	(*out)->has_optional_terms = all.has_optional_terms;
	(*out)->left_out = arena_strdup(arena, all.left_out);
	return 0;
}
