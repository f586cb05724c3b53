package dev.formwork.compatibility;

import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import com.fasterxml.jackson.annotation.JsonProperty;

import org.springframework.boot.context.properties.ConfigurationPropertiesBean;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.ApplicationContext;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.handler.AbstractUrlHandlerMapping;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/** The routes, request fields and properties that a running server declares. */
final class Declarations {

	/** A path variable that lists its values, as <code>{action:finish|cancel}</code>. */
	private static final Pattern CHOICES = Pattern.compile("\\{\\w+:([\\w|]+)}");

	private final Set<String> lines = new TreeSet<>();

	private Declarations() {
	}

	static Set<String> of(ApplicationContext context) {
		Declarations found = new Declarations();
		context.getBeansOfType(RequestMappingInfoHandlerMapping.class).values().forEach(found::addHandlers);
		for (AbstractUrlHandlerMapping mapping : context.getBeansOfType(AbstractUrlHandlerMapping.class).values()) {
			// Where Swagger UI keeps its files is its own affair.
			mapping.getHandlerMap()
				.keySet()
				.stream()
				.filter((path) -> !path.matches("/(webjars|swagger-ui)/.*"))
				.forEach((path) -> found.addRoute(RequestMethod.GET, path));
		}
		for (ConfigurationPropertiesBean bean : ConfigurationPropertiesBean.getAll(context).values()) {
			if (bean.getAnnotation().prefix().startsWith("formwork")) {
				found.addProperties(bean.getAnnotation().prefix(), bean.getInstance().getClass());
			}
		}
		return found.lines;
	}

	private void addHandlers(RequestMappingInfoHandlerMapping mapping) {
		mapping.getHandlerMethods().forEach((route, handler) -> {
			for (String path : route.getPatternValues()) {
				route.getMethodsCondition().getMethods().forEach((method) -> addRoute(method, path));
				addBody(path, handler);
			}
		});
	}

	/** The names of path variables are left out, since no client sees them. */
	private void addRoute(RequestMethod method, String path) {
		Matcher choices = CHOICES.matcher(path);
		if (choices.find()) {
			Arrays.stream(choices.group(1).split("\\|")).forEach((one) -> addRoute(method, choices.replaceFirst(one)));
		}
		else {
			this.lines.add("route " + method + " " + path.replaceAll("\\{(\\*?)\\w+}", "{$1}"));
		}
	}

	private void addBody(String path, HandlerMethod handler) {
		for (MethodParameter parameter : handler.getMethodParameters()) {
			if (parameter.hasParameterAnnotation(RequestBody.class)) {
				addFields("request " + path + " ", parameter.getParameterType());
			}
		}
	}

	private void addFields(String prefix, Class<?> type) {
		for (RecordComponent component : componentsOf(type)) {
			JsonProperty renamed = component.getAccessor().getAnnotation(JsonProperty.class);
			String field = prefix + ((renamed != null) ? renamed.value() : component.getName());
			addWithValues(field, component.getType());
			boolean many = Collection.class.isAssignableFrom(component.getType());
			addFields(field + (many ? "[]." : "."), many
					? ResolvableType.forType(component.getGenericType()).getGeneric().toClass() : component.getType());
		}
	}

	private void addProperties(String prefix, Class<?> type) {
		for (RecordComponent component : componentsOf(type)) {
			String name = prefix + "." + DataObjectPropertyName.toDashedForm(component.getName());
			addWithValues("property " + name, component.getType());
			DefaultValue preset = defaultOf(component);
			if (preset != null && preset.value().length > 0) {
				this.lines.add("default " + name + "=" + String.join(",", preset.value()));
			}
			addProperties(name, component.getType());
		}
	}

	/** The annotation lands on the constructor's parameter, and not on the component. */
	private static DefaultValue defaultOf(RecordComponent component) {
		return Arrays.stream(component.getDeclaringRecord().getDeclaredConstructors())
			.flatMap((constructor) -> Arrays.stream(constructor.getParameters()))
			.filter((parameter) -> parameter.getName().equals(component.getName())
					&& parameter.isAnnotationPresent(DefaultValue.class))
			.map((parameter) -> parameter.getAnnotation(DefaultValue.class))
			.findFirst()
			.orElse(null);
	}

	private void addWithValues(String line, Class<?> type) {
		this.lines.add(line);
		for (Object constant : type.isEnum() ? type.getEnumConstants() : new Object[0]) {
			this.lines.add(line + " = " + ((Enum<?>) constant).name().toLowerCase(Locale.ROOT));
		}
	}

	private static RecordComponent[] componentsOf(Class<?> type) {
		return type.isRecord() ? type.getRecordComponents() : new RecordComponent[0];
	}

}
